-- name: take
UPDATE jobs j SET reported = finished_at
WHERE id = ANY(ARRAY(
    SELECT id FROM jobs WHERE finished_at <> reported
    ORDER BY finished_at LIMIT %s FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING id, kind, (SELECT name FROM brains WHERE id = j.brain_id), status,
          1000 * extract(epoch FROM finished_at - submitted_at)::float8, error ->> 'code';
