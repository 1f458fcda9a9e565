-- name: durable
-- A job waits if it is due, or is held until its next try. Otherwise it is in a worker's hands, or between two steps.
SELECT count(since), count(*) FILTER (WHERE since IS NULL AND status = 'running'),
       extract(epoch FROM now() - min(since))::float8, (SELECT count(*) FROM jobs WHERE dead)
FROM (
    SELECT status,
           CASE WHEN status = 'queued' AND waiting IS NOT NULL THEN submitted_at WHEN due_at <= now() THEN due_at END AS since
    FROM jobs WHERE finished_at IS NULL
) unfinished;

-- name: outages
-- Those that jobs have met themselves. They hold when a retry has cleared the report in Redis.
SELECT DISTINCT ON (waiting ->> 'detail') waiting || jsonb_build_object('retry_at', greatest(due_at, now()))
FROM jobs WHERE finished_at IS NULL AND waits > 0 AND waiting IS NOT NULL
ORDER BY waiting ->> 'detail', status, due_at LIMIT 10;

-- name: backlogs
SELECT b.name, sum(w.recalls)::integer, sum(w.durable)::integer
FROM (
    SELECT id, recalls, 0 AS durable FROM unnest(%s::bigint[], %s::integer[]) AS waiting (id, recalls)
    UNION ALL
    SELECT brain_id, 0, count(*) FROM jobs WHERE finished_at IS NULL GROUP BY brain_id
) w, LATERAL (SELECT name FROM brains WHERE id = w.id OFFSET 0) b
WHERE b.name IS NOT NULL AND w.recalls + w.durable > 0
GROUP BY b.name ORDER BY sum(w.recalls + w.durable) DESC, b.name LIMIT 10;

-- name: redis_losses
SELECT to_timestamp(last_seen_at / 1000.0), noticed_at, unfinished_recalls, reported_lost FROM redis_losses
WHERE noticed_at > now() - interval '7 days' ORDER BY noticed_at DESC LIMIT 10;
