-- name: due
SELECT count(*) FROM (SELECT FROM jobs WHERE finished_at IS NULL AND due_at <= now() AND lane <> ALL(%s::text[]) LIMIT 256) due;

-- name: forget_old_jobs
-- A failed job is kept for longer, so that an operator finds it.
DELETE FROM jobs WHERE id IN (
    SELECT id FROM jobs
    WHERE finished_at < now() - interval '1 day' AND (status <> 'failed' OR finished_at < now() - interval '30 days')
    LIMIT 500 FOR UPDATE SKIP LOCKED
);
