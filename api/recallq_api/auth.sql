-- name: identify
SELECT caller.*, ({state} AND b.name = {brain}) FROM ({caller}) caller;

-- name: caller
SELECT t.id, t.fleet_admin, t.scope, t.trusted, t.history, t.requests_per_minute,
       CASE WHEN t.fleet_admin THEN 'admin' ELSE (
           SELECT r.role FROM roles r WHERE r.token_id = t.id AND r.brain = {brain}
       ) END AS role
FROM tokens t
WHERE {credential} AND t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > now());

-- name: by_token
t.digest = %(digest)s;

-- name: by_session
t.id = (SELECT token_id FROM sessions WHERE digest = %(digest)s AND NOT is_link AND expires_at > now());

-- name: brain_by_name
%(brain)s::text;

-- name: brain_by_id
(SELECT name FROM brains WHERE id = %(brain)s::bigint);

-- name: install_admin
-- A new value takes the old one's place at once, and ends its sessions.
WITH ended AS (
    DELETE FROM sessions WHERE token_id = (SELECT id FROM tokens WHERE id = %(id)s AND digest <> %(digest)s)
)
INSERT INTO tokens (id, digest, name, fleet_admin) VALUES (%(id)s, %(digest)s, 'admin', true)
ON CONFLICT (id) DO UPDATE SET digest = excluded.digest, revoked_at = NULL WHERE tokens.digest <> excluded.digest;
