-- name: claim
-- The brain that has waited longest goes first. Within it small jobs do, but a large one ages past them.
-- The lanes are listed by skipping through their index, so that a backlog in a closed lane costs the others nothing.
-- A second job is looked for only to tell whether others wait.
WITH RECURSIVE lanes (name) AS (
    SELECT min(lane) FROM jobs WHERE finished_at IS NULL
    UNION ALL
    SELECT (SELECT min(lane) FROM jobs WHERE finished_at IS NULL AND lane > name) FROM lanes WHERE name IS NOT NULL
), due AS (
    SELECT j.id FROM jobs j LEFT JOIN turns t USING (brain_id)
    WHERE j.finished_at IS NULL AND j.due_at <= now() AND j.kind IN ({kinds})
      AND (j.attempts < %(tries)s::int) IS NOT FALSE
      AND j.lane = ANY(ARRAY(
          SELECT name FROM lanes WHERE NOT %(closed)s::jsonb ? name AND coalesce(name = %(only)s::text, true)
      ))
      AND NOT %(barred)s::jsonb ? (j.brain_id::text || ' ' || j.lane)
    ORDER BY t.served_at NULLS FIRST, j.due_at + least(j.total - j.done, 60) * interval '1 second'
    LIMIT 2 FOR NO KEY UPDATE OF j SKIP LOCKED
), claimed AS (
    UPDATE jobs j
    SET status = 'running', attempts = attempts + 1, lease = lease + 1, started_at = coalesce(started_at, now()),
        due_at = now() + %(seconds)s * interval '1 second'
    WHERE j.id = (SELECT id FROM due LIMIT 1)
    RETURNING j.id, kind, brain_id, token_id, payload, done, total, attempts, lease, trace, lane, waits
), turn AS (
    INSERT INTO turns (brain_id, served_at) SELECT brain_id, now() FROM claimed
    ON CONFLICT (brain_id) DO UPDATE SET served_at = now()
)
SELECT EXISTS (SELECT FROM due OFFSET 1), claimed.* FROM claimed
-- The commit does not wait for the disk. A claim that a crash undoes only lets the step run twice, which any step may.
WHERE set_config('synchronous_commit', 'off', true) = 'off';
