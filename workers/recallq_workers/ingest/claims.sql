-- name: settle
UPDATE jobs SET payload = '{}', result = jsonb_build_object('id', %s::text, 'revision', %s::integer)
WHERE id = %s AND finished_at IS NULL AND payload <> '{}';

-- name: forget
UPDATE jobs SET payload = '{}' WHERE id = %s;

-- name: outcome
SELECT result FROM jobs WHERE id = %s;
