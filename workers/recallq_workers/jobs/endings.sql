-- name: take
-- With whether it counts as a write. An import makes an ingest job of its own, which has no token.
UPDATE jobs j SET reported = finished_at
WHERE id = ANY(ARRAY(
    SELECT id FROM jobs WHERE finished_at <> reported
    ORDER BY finished_at LIMIT %s FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING brain_id, (finished_at AT TIME ZONE 'UTC')::date,
          status = 'succeeded' AND token_id IS NOT NULL AND kind IN ('ingest', 'files', 'claim', 'snapshot', 'import'),
          id, kind, (SELECT name FROM brains WHERE id = j.brain_id), status,
          1000 * extract(epoch FROM finished_at - submitted_at)::float8, error ->> 'code';
