-- name: lock
SELECT model, paused_until > now() FROM extraction WHERE brain_id = %(brain)s FOR UPDATE;

-- name: lock_source
SELECT FROM sources WHERE id = %(source)s FOR SHARE;

-- name: next
-- A user's conversations are read one at a time, so that each call knows the claims of the one before.
-- The version is 0 if the conversation has been erased, retired or replaced, or has expired.
WITH calling AS (
    SELECT source_id FROM extraction_queue WHERE brain_id = %(brain)s AND call_id IS NOT NULL AND due_at > now()
), busy AS (
    SELECT id, user_id FROM sources WHERE id IN (
        SELECT source_id FROM calling UNION SELECT source_id FROM extraction_proposals WHERE brain_id = %(brain)s
    )
)
SELECT q.source_id, q.base, q.next_position, q.end_position, q.calls, coalesce(v.version, 0) AS version, v.scope
FROM extraction_queue q JOIN sources s ON s.id = q.source_id
LEFT JOIN versions v ON v.source_id = s.id AND v.version = s.visible AND v.base = q.base AND coalesce(s.expires_at > now(), true)
WHERE q.brain_id = %(brain)s AND q.due_at <= now() AND (SELECT count(*) FROM calling) < %(concurrency)s
  AND NOT EXISTS (SELECT FROM busy WHERE busy.id = s.id OR busy.user_id = s.user_id)
ORDER BY q.is_backfill, q.due_at, q.source_id
LIMIT 1 FOR SHARE OF s SKIP LOCKED FOR UPDATE OF q SKIP LOCKED;

-- name: begin
UPDATE extraction_queue SET call_id = %(call)s, calls = calls + 1, due_at = now() + %(seconds)s * interval '1 second'
WHERE source_id = %(source)s;

-- name: put_back
-- It goes behind the others, so that a batch on which the endpoint always fails holds nobody up.
UPDATE extraction_queue SET call_id = NULL, calls = calls - %(refunded)s, due_at = now()
WHERE source_id = %(source)s AND call_id = %(call)s;

-- name: advance
-- During the call, the conversation may have been replaced, or a backfill may have sent it back to its start.
-- What did not fit the batch is due at once. Messages that came during the call wait as any others do.
UPDATE extraction_queue
SET call_id = NULL, calls = 0,
    next_position = CASE WHEN (base, next_position) = (%(base)s, %(first)s) THEN %(end)s ELSE next_position END,
    due_at = now() + CASE WHEN %(is_full)s THEN 0 ELSE (SELECT wait_seconds FROM extraction WHERE brain_id = %(brain)s) END
                     * interval '1 second'
WHERE source_id = %(source)s AND call_id = %(call)s;

-- name: forget_if_read
DELETE FROM extraction_queue WHERE source_id = %(source)s AND next_position >= end_position;

-- name: forget
DELETE FROM extraction_queue WHERE source_id = %s;

-- name: forget_uncalled
DELETE FROM extraction_queue WHERE brain_id = %(brain)s AND (call_id IS NULL OR due_at <= now());

-- name: mark_read
UPDATE messages SET extracted = true
WHERE source_id = %(source)s AND base = %(base)s AND position = ANY(%(positions)s::integer[]);

-- name: propose
-- Nothing is kept of a message that was erased during the call.
INSERT INTO extraction_proposals (brain_id, source_id, base, position, model, proposal)
SELECT %(brain)s, source_id, base, position, %(model)s, %(proposal)s::jsonb FROM messages
WHERE source_id = %(source)s AND base = %(base)s AND position = %(position)s;

-- name: count_call
UPDATE extraction
SET calls = calls + 1, input_tokens = input_tokens + %(input)s, output_tokens = output_tokens + %(output)s,
    outages = 0, error = %(error)s
WHERE brain_id = %(brain)s;

-- name: count_messages
UPDATE extraction
SET messages_read = messages_read + %(read)s, messages_failed = messages_failed + %(failed)s,
    claims_discarded = claims_discarded + %(discarded)s, error = coalesce(%(error)s::jsonb, error)
WHERE brain_id = %(brain)s;

-- name: pause
UPDATE extraction
SET error = %(error)s, outages = outages + 1,
    paused_until = now() + coalesce(%(asked)s::float8, least(2 ^ least(outages, 20), %(longest)s)) * interval '1 second'
WHERE brain_id = %(brain)s;
