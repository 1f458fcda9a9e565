-- name: reopen
-- The service's own jobs are also those that purge an erased brain.
UPDATE jobs j
SET status = 'queued', error = NULL, attempts = 0, lease = lease + 1, due_at = now(), finished_at = NULL,
    dismissed = false
WHERE id = %s AND status = 'failed'
  AND (token_id IS NULL OR EXISTS (SELECT FROM brains WHERE id = j.brain_id AND name IS NOT NULL));

-- name: dismiss
UPDATE jobs SET dismissed = true WHERE id = %s AND status = 'failed';
