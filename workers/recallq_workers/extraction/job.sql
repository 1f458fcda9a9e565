-- name: is_busy
SELECT EXISTS (SELECT FROM extraction_proposals WHERE brain_id = %(brain)s) OR EXISTS (
    SELECT FROM extraction_queue q JOIN extraction e USING (brain_id)
    WHERE brain_id = %(brain)s AND (q.call_id IS NOT NULL OR (q.due_at <= now() AND e.paused_until <= now()))
);

-- name: due
-- After a job has failed, the next waits five minutes, so that a lasting fault does not fill the list of failed jobs.
SELECT e.brain_id FROM extraction e JOIN brains b ON b.id = e.brain_id AND b.name IS NOT NULL
WHERE (
    EXISTS (SELECT FROM extraction_proposals p WHERE p.brain_id = e.brain_id)
    OR (e.paused_until <= now() AND EXISTS (
        SELECT FROM extraction_queue q WHERE q.brain_id = e.brain_id AND q.is_backfill IN (false, true) AND q.due_at <= now()
    ))
)
AND NOT EXISTS (SELECT FROM jobs j WHERE j.brain_id = e.brain_id AND j.kind = 'extract' AND j.finished_at IS NULL)
AND NOT EXISTS (
    SELECT FROM jobs j
    WHERE j.brain_id = e.brain_id AND j.kind = 'extract' AND j.status = 'failed' AND j.finished_at > now() - interval '5 minutes'
);
