-- name: revoke
UPDATE tokens SET revoked_at = e.at FROM erasures e
WHERE e.id = ANY(%(ids)b::bigint[]) AND e.kind = 'token' AND tokens.id = e.subject AND revoked_at IS NULL;

-- name: erased_brains
-- A restored database gives out the numbers of later brains again.
SELECT DISTINCT b.id FROM brains b JOIN erasures e ON e.subject = brain_digest(b.id)
WHERE e.id = ANY(%(ids)b::bigint[]) AND b.name IS NOT NULL AND b.created_at < e.at;

-- name: by_brain
SELECT brain_id, family, array_agg(id) FROM erasures
WHERE id = ANY(%(ids)b::bigint[]) GROUP BY brain_id, family;

-- name: brains
SELECT id FROM brains WHERE name IS NOT NULL;

-- name: adopt_key
UPDATE brains b
SET erasure_key = coalesce(%(key)s, derived_erasure_key((SELECT min(at) FROM epochs WHERE brain_id = b.id)), erasure_key)
WHERE id = %(brain)s;

-- name: inherit
INSERT INTO erasures (at, kind, brain_id, family, subject, part, content, scope)
SELECT at, kind, %(brain)s, family, subject, part, content, scope FROM erasures WHERE family = %(family)s
ON CONFLICT DO NOTHING;

-- name: inherited
SELECT id, at > (SELECT coalesce(max(at), '-infinity') FROM epochs WHERE brain_id = %(brain)s AND epoch = %(epoch)s)
FROM erasures WHERE family = %(family)s AND brain_id = %(brain)s;

-- name: entries
SELECT kind, subject, part, scope FROM erasures WHERE id = ANY(%b::bigint[]) AND kind <> 'text';

-- name: sources
SELECT id, key, (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest)
FROM sources s WHERE brain_id = %(brain)s AND key IS NOT NULL;

-- name: claims
SELECT id, key FROM claims WHERE brain_id = %(brain)s;

-- name: snapshots
SELECT id, repository, key FROM snapshots WHERE brain_id = %(brain)s;

-- name: user_scopes
SELECT scope FROM (
    SELECT (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest) AS scope
    FROM sources s WHERE brain_id = %(brain)s AND key IS NOT NULL
    UNION SELECT scope FROM claims WHERE brain_id = %(brain)s
    UNION SELECT scope FROM snapshots WHERE brain_id = %(brain)s
    UNION SELECT scope FROM uploads WHERE brain_id = %(brain)s
    UNION SELECT scope FROM tasks WHERE brain_id = %(brain)s
    UNION SELECT scope FROM operations WHERE brain_id = %(brain)s
    UNION SELECT scope FROM tokens WHERE id IN (SELECT token_id FROM roles WHERE brain = %(name)s)
) held WHERE scope ? 'user_id';
