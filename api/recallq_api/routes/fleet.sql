-- name: change_queue
INSERT INTO queue_controls AS q (name, slots, paused)
VALUES (%(name)s, coalesce(%(slots)s, %(default_slots)s::integer), coalesce(%(paused)s, false))
ON CONFLICT (name) DO UPDATE SET slots = coalesce(%(slots)s, q.slots), paused = coalesce(%(paused)s, q.paused);
