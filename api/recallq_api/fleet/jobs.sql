-- name: jobs
-- Callers add the conditions.
SELECT j.id, j.kind, j.token_id, j.status, j.done, j.total, j.warnings, NULL AS result, j.error, j.attempts, j.run_ms,
       j.submitted_at, j.started_at, j.finished_at, j.dead, j.lane, j.waiting, j.due_at, now() AS now,
       {ingest_is_paused} AS paused,
       (SELECT name FROM brains WHERE id = j.brain_id) AS brain
FROM jobs j WHERE {conditions}
ORDER BY j.submitted_at DESC, j.id DESC LIMIT %(limit)s;

-- name: id
j.id = %(id)s;

-- name: before
(j.submitted_at, j.id) < (%(at)s, %(id)s);

-- name: status
j.status = %(status)s AND (j.finished_at IS NULL) = (%(status)s IN ('queued', 'running'));

-- name: dead
j.dead;

-- name: brain
j.brain_id = (SELECT id FROM brains WHERE name = %(brain)s);

-- name: kind
j.kind = %(kind)s;

-- name: min_ms
coalesce(j.finished_at, now()) - j.submitted_at >= %(min_ms)s * interval '1 millisecond';

-- name: finished_from
j.finished_at >= %(finished_from)s;

-- name: finished_before
j.finished_at < %(finished_before)s;
