-- name: reopen
-- A job that the service made itself can be reopened even if its brain is erased: it may be that brain's purge.
UPDATE jobs j
SET status = 'queued', error = NULL, attempts = 0, lease = lease + 1, due_at = now(), finished_at = NULL,
    dismissed = false, waiting = NULL, waits = 0, started_at = NULL, payload = payload - 'embedded'
WHERE id = %s AND status = 'failed'
  AND (token_id IS NULL OR EXISTS (SELECT FROM brains WHERE id = j.brain_id AND name IS NOT NULL));

-- name: hurry
UPDATE jobs SET due_at = now() WHERE id = %s AND status = 'queued';

-- name: lane
SELECT lane FROM jobs WHERE id = %s;

-- name: dismiss
UPDATE jobs SET dismissed = true WHERE id = %s AND status = 'failed';
