-- name: next
SELECT s.id, s.model, s.dimension, s.indexed, s.always_mean, s.needs_entry
FROM spaces s JOIN brains b ON b.id = s.brain_id
WHERE b.id = %s AND s.id <> b.space_id AND s.replaced_at IS NULL;

-- name: create
INSERT INTO spaces (brain_id, model, dimension) VALUES (%s, %s, %s) RETURNING id;

-- name: replace
UPDATE spaces SET replaced_at = now() WHERE id = %s;

-- name: being_filled
SELECT FROM jobs WHERE brain_id = %s AND kind = 'reembed' AND finished_at IS NULL AND (payload ->> 'space')::bigint = %s;

-- name: drop_later
UPDATE jobs SET due_at = now() + %s * interval '1 second' WHERE id = %s;
