-- name: due
-- Two messages are enough: a worker that claims a step sends another if more are due.
SELECT count(*) FROM (SELECT FROM jobs WHERE finished_at IS NULL AND due_at <= now() LIMIT 2) due;

-- name: forget_old_jobs
-- A failed job is kept for longer, so that an operator finds it.
DELETE FROM jobs WHERE id IN (
    SELECT id FROM jobs
    WHERE finished_at < now() - interval '1 day' AND (status <> 'failed' OR finished_at < now() - interval '30 days')
    LIMIT 500 FOR UPDATE SKIP LOCKED
);
