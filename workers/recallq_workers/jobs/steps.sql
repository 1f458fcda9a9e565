-- name: claim
-- The brain that has waited longest goes first. Within it small jobs do, but a large one ages past them.
WITH chosen AS (
    SELECT j.id FROM jobs j LEFT JOIN turns t USING (brain_id)
    WHERE j.finished_at IS NULL AND j.due_at <= now() AND j.kind = ANY(%(kinds)s::text[])
      AND (j.attempts < %(tries)s::int) IS NOT FALSE
    ORDER BY t.served_at NULLS FIRST, j.due_at + least(j.total - j.done, 60) * interval '1 second'
    LIMIT 1 FOR NO KEY UPDATE OF j SKIP LOCKED
), claimed AS (
    UPDATE jobs j
    SET status = 'running', attempts = attempts + 1, lease = lease + 1, started_at = coalesce(started_at, now()),
        due_at = now() + %(seconds)s * interval '1 second'
    WHERE j.id = (SELECT id FROM chosen)
    RETURNING j.id AS job_id, kind, brain_id, token_id, payload, done, total, attempts, lease, trace
), turn AS (
    INSERT INTO turns (brain_id, served_at) SELECT brain_id, now() FROM claimed
    ON CONFLICT (brain_id) DO UPDATE SET served_at = now()
)
SELECT * FROM claimed;

-- name: renew
due_at = now() + %(seconds)s * interval '1 second';

-- name: continue
lease = lease + 1, attempts = 0, run_ms = run_ms + %(run_ms)s, due_at = now() + %(seconds)s * interval '1 second',
done = %(done)s, total = %(total)s, payload = coalesce(%(payload)s::jsonb, payload);

-- name: back_off
lease = lease + 1, run_ms = run_ms + %(run_ms)s, due_at = now() + %(seconds)s * interval '1 second';

-- name: succeed
status = 'succeeded', finished_at = now(), run_ms = run_ms + %(run_ms)s, done = total, result = %(result)s;

-- name: fail
status = 'failed', finished_at = now(), run_ms = run_ms + %(run_ms)s, error = %(error)s;
