-- name: store
INSERT INTO archive_parts (upload, position, body) VALUES (%s, %s, %b);

-- name: part
SELECT body FROM archive_parts WHERE upload = %s AND position = %s;

-- name: hand_over
UPDATE archive_parts SET job_id = %s WHERE upload = %s;

-- name: drop
DELETE FROM archive_parts WHERE upload = %s AND job_id IS NULL;

-- name: forget
DELETE FROM archive_parts WHERE (upload, position) IN (
    SELECT upload, position FROM archive_parts p
    WHERE coalesce((SELECT finished_at IS NOT NULL FROM jobs WHERE id = p.job_id), written_at < now() - interval '1 day')
    ORDER BY upload, position LIMIT 100 FOR UPDATE SKIP LOCKED
);

-- name: holds_anything
SELECT FROM brains WHERE id = %(brain)s AND (
    last_item > 0
    OR EXISTS (SELECT FROM sources WHERE brain_id = %(brain)s)
    OR EXISTS (SELECT FROM snapshots WHERE brain_id = %(brain)s)
    OR EXISTS (SELECT FROM tasks WHERE brain_id = %(brain)s)
);
