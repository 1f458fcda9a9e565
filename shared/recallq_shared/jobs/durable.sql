-- name: create
INSERT INTO jobs (id, brain_id, kind, token_id, idempotency_key, request_digest, payload, total, warnings, trace, bytes)
SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s
FROM (SELECT count(*) AS jobs, sum(bytes) AS bytes FROM jobs WHERE brain_id = %s AND finished_at IS NULL) backlog
WHERE (backlog.jobs >= %s::bigint OR backlog.bytes >= %s::bigint) IS NOT TRUE
ON CONFLICT (token_id, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING;

-- name: by_key
SELECT id, request_digest FROM jobs WHERE token_id = %s AND idempotency_key = %s;

-- name: unfinished
SELECT FROM jobs WHERE brain_id = %s AND kind = %s AND payload = %s AND finished_at IS NULL;

-- name: warn
UPDATE jobs SET warnings = warnings || %s::text[] WHERE id = %s;

-- name: succeed
UPDATE jobs SET status = 'succeeded', finished_at = clock_timestamp(), run_ms = run_ms + %s, done = total, result = %s
WHERE id = %s AND lease = %s AND status = 'running';

-- name: cancel
-- No cancelled job runs again, so its unread files go. They may hold secrets, and later uploads would keep their labels.
WITH cancelled AS (
    UPDATE jobs SET status = 'cancelled', finished_at = now() WHERE id = %s AND finished_at IS NULL RETURNING id
)
DELETE FROM uploads WHERE job_id = (SELECT id FROM cancelled) AND report IS NULL;
