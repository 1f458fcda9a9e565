-- name: rebuilding
SELECT payload FROM jobs WHERE brain_id = %s AND kind = 'rebuild' AND finished_at IS NULL AND id IS DISTINCT FROM %s;

-- name: verified_at
SELECT verified_at FROM brains WHERE id = %s;
