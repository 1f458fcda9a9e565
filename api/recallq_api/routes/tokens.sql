-- name: tokens
SELECT t.id, t.name, t.fleet_admin, nullif(t.scope, '{}') AS scope, t.trusted, t.history, t.expires_at,
       t.requests_per_minute, t.created_at, t.revoked_at,
       (SELECT coalesce(json_object_agg(brain, role), '{}') FROM roles WHERE token_id = t.id) AS roles
FROM tokens t;

-- name: is_overseen
-- A brain's admin oversees the tokens that reach no further than their own brains.
(%(all)s OR (NOT t.fleet_admin AND (SELECT bool_and(brain = ANY(%(brains)s::text[])) FROM roles WHERE token_id = t.id)));

-- name: one
WHERE t.id = %(id)s;

-- name: overseen
WHERE t.id = %(id)s AND {overseen};

-- name: list
WHERE t.id > %(after)s AND {overseen} ORDER BY t.id LIMIT %(limit)s;

-- name: administered
SELECT brain FROM roles WHERE token_id = %s AND role = 'admin';

-- name: revoke
UPDATE tokens SET revoked_at = now() WHERE id = %s AND revoked_at IS NULL;

-- name: audit
SELECT id, at, actor, (SELECT name FROM tokens t WHERE t.id = actor) AS actor_name, action, brain, details FROM audit
WHERE id < %(after)s AND (%(all)s OR brain = ANY(%(brains)s::text[])) AND (%(brain)s::text IS NULL OR brain = %(brain)s)
ORDER BY id DESC LIMIT %(limit)s;
