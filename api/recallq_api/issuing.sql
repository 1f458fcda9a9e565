-- name: create
WITH token AS (
    INSERT INTO tokens (id, digest, name, fleet_admin, scope, trusted, history, requests_per_minute, expires_at)
    VALUES (%(id)s, %(digest)s, %(name)s, %(fleet_admin)s, %(scope)s, %(trusted)s, %(history)s, %(requests_per_minute)s,
            %(expires_at)s)
)
INSERT INTO roles (token_id, brain, role) SELECT %(id)s, key, value FROM jsonb_each_text(%(roles)s);
