-- name: renew
due_at = now() + %(seconds)s * interval '1 second';

-- name: continue
lease = lease + 1, attempts = 0, waits = 0, waiting = NULL, run_ms = run_ms + %(run_ms)s, lane = %(lane)s,
due_at = now() + %(seconds)s * interval '1 second', done = %(done)s, total = %(total)s,
payload = coalesce(%(payload)s::jsonb, payload);

-- name: move
lease = lease + 1, attempts = 0, run_ms = run_ms + %(run_ms)s, lane = %(lane)s, due_at = now();

-- name: wait
status = 'queued', lease = lease + 1, attempts = %(attempts)s, waits = %(waits)s, waiting = %(waiting)s,
run_ms = run_ms + %(run_ms)s, due_at = now() + %(seconds)s * interval '1 second';

-- name: fail
status = 'failed', finished_at = now(), run_ms = run_ms + %(run_ms)s, error = %(error)s;
