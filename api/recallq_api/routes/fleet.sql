-- name: change_queue
UPDATE queues SET slots = coalesce(%(slots)s, slots), paused = coalesce(%(paused)s, paused) WHERE name = %(name)s;
