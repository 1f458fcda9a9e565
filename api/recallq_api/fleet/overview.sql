-- name: durable
-- A job that is not due is in a worker's hands, or is pausing between two steps.
SELECT count(*) FILTER (WHERE due_at <= now()), count(*) FILTER (WHERE due_at > now() AND status = 'running'),
       extract(epoch FROM now() - min(due_at) FILTER (WHERE due_at <= now()))::float8,
       (SELECT count(*) FROM jobs WHERE dead)
FROM jobs WHERE finished_at IS NULL;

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
