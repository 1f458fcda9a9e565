-- name: survey
-- How many jobs are due, and for each chore whether it may have work. One statement, because as a rule none has.
-- A chore's condition here may be wider than its own, and never narrower.
SELECT (SELECT count(*) FROM (
           SELECT FROM jobs WHERE finished_at IS NULL AND due_at <= now() AND lane <> ALL(%(paused)s::text[]) LIMIT 256
       ) due) AS due,
       EXISTS (SELECT FROM sources WHERE expires_at > '-infinity' AND expires_at <= now())
           OR EXISTS (SELECT FROM jobs WHERE kind = 'purge' AND status = 'failed') AS erase,
       EXISTS (SELECT FROM extraction) AS extract,
       (SELECT min(finished_at) FROM jobs) < now() - interval '1 day' AS forget_jobs,
       EXISTS (SELECT FROM jobs WHERE dead) AS dismiss,
       EXISTS (SELECT FROM jobs WHERE finished_at <> reported) AS report,
       true AS watch_redis,
       (SELECT min(analyser) < %(analyser)s OR min(cutter) < %(cutter)s FROM brains) AS upgrade,
       EXISTS (SELECT FROM brains WHERE survey_due AND name IS NOT NULL) AS follow_languages,
       (SELECT min(prune_at) FROM brains) <= now() AS prune,
       (SELECT position FROM archive_parts ORDER BY upload LIMIT 1) IS NOT NULL AS forget_archives,
       (SELECT min(expires_at) FROM uploads) <= now() AS forget_uploads,
       (SELECT min(expires_at) FROM code_parts) < now() AS forget_parts
WHERE require_protocol();

-- name: forget_old_jobs
-- A failed job is kept for longer, so that an operator finds it.
DELETE FROM jobs WHERE id IN (
    SELECT id FROM jobs
    WHERE finished_at < now() - interval '1 day' AND (status <> 'failed' OR finished_at < now() - interval '30 days')
    LIMIT 500 FOR UPDATE SKIP LOCKED
);
