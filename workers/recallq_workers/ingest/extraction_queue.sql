-- name: enqueue
-- A conversation that is already waiting keeps its time, so that a busy one is still read.
INSERT INTO extraction_queue AS q (source_id, brain_id, base, next_position, end_position, is_backfill, due_at)
SELECT v.source_id, e.brain_id, v.base,
       coalesce((SELECT messages FROM versions WHERE source_id = v.source_id AND version = c.earlier AND base = v.base), 0),
       v.messages, false, now() + e.wait_seconds * interval '1 second'
FROM extraction e, unnest(%(ids)s::bigint[], %(earlier)s::integer[]) AS c (id, earlier), LATERAL (
    SELECT * FROM versions WHERE source_id = c.id AND version = (SELECT visible FROM sources WHERE id = c.id) OFFSET 0
) v
WHERE e.brain_id = %(brain)s AND e.model IS NOT NULL
ORDER BY v.source_id
ON CONFLICT (source_id) DO UPDATE
SET base = excluded.base, end_position = excluded.end_position, is_backfill = false,
    next_position = CASE WHEN q.base = excluded.base THEN least(q.next_position, excluded.next_position) ELSE 0 END;
