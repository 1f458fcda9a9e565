-- name: status
SELECT e.model, e.needs_review, e.wait_seconds, waiting.waiting_conversations, e.calls, e.input_tokens, e.output_tokens,
       e.messages_read, e.messages_failed, e.claims_kept, e.claims_discarded, e.error
FROM (
    SELECT count(*) AS waiting_conversations FROM (
        SELECT source_id FROM extraction_queue WHERE brain_id = %(brain)s
        UNION SELECT source_id FROM extraction_proposals WHERE brain_id = %(brain)s
    ) conversations
) waiting LEFT JOIN extraction e ON e.brain_id = %(brain)s;

-- name: start
INSERT INTO extraction (brain_id, model, needs_review, wait_seconds)
VALUES (%(brain)s, %(model)s, %(needs_review)s, %(wait_seconds)s)
ON CONFLICT (brain_id) DO UPDATE
SET model = excluded.model, needs_review = excluded.needs_review, wait_seconds = excluded.wait_seconds,
    error = NULL, outages = 0, paused_until = '-infinity';

-- name: stop
UPDATE extraction SET model = NULL, error = NULL WHERE brain_id = %(brain)s AND model IS NOT NULL;

-- name: empty_queue
-- The answer to a call that is under way has been paid for, so it is still taken.
WITH ended AS (
    UPDATE extraction_queue SET end_position = next_position WHERE brain_id = %(brain)s AND call_id IS NOT NULL
)
DELETE FROM extraction_queue WHERE brain_id = %(brain)s AND call_id IS NULL;

-- name: is_on
SELECT FROM extraction WHERE brain_id = %(brain)s AND model IS NOT NULL FOR UPDATE;

-- name: conversations
SELECT s.id, v.base, v.messages, least(v.occurred_at, v.written_at) AS said_at
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.visible
WHERE s.brain_id = %(brain)s AND s.key IS NOT NULL AND v.text IS NULL
  AND (%(user_id)s::text IS NULL OR s.user_id = %(user_id)s) AND (%(source_id)s::text IS NULL OR s.key = %(source_id)s);

-- name: backfill
-- A conversation that is being read keeps its place, but goes back to its start: what has been read is skipped.
INSERT INTO extraction_queue AS q (source_id, brain_id, base, next_position, end_position, is_backfill, due_at)
SELECT id, %(brain)s, base, 0, messages, true, said_at FROM ({conversations}) c
WHERE EXISTS (SELECT FROM messages m WHERE m.source_id = c.id AND m.base = c.base AND NOT m.extracted)
ORDER BY id
ON CONFLICT (source_id) DO UPDATE
SET next_position = 0, end_position = CASE WHEN q.base = excluded.base THEN greatest(q.end_position, excluded.end_position)
                                           ELSE q.end_position END;
