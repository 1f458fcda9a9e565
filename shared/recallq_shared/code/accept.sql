-- name: add_part
INSERT INTO code_parts (brain_id, repository, id, path, body, expires_at)
SELECT %(brain)s, %(repository)s, %(id)s, path, body, now() + interval '1 hour'
FROM unnest(%(paths)b::text[], %(bodies)b::bytea[]) AS sent (path, body)
ON CONFLICT (brain_id, repository, id, path) DO UPDATE SET expires_at = excluded.expires_at
RETURNING expires_at;

-- name: part
SELECT body FROM code_parts WHERE brain_id = %s AND repository = %s AND id = %s AND expires_at > now() FOR SHARE;

-- name: forget_old_parts
DELETE FROM code_parts WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM code_parts WHERE expires_at < now() - interval '1 minute' LIMIT 1000 FOR UPDATE SKIP LOCKED
));

-- name: scopes
SELECT DISTINCT scope FROM snapshots WHERE brain_id = %s AND repository = %s;

-- name: add_snapshot
INSERT INTO snapshots (brain_id, repository, key, revision, scope, trusted, coverage, files, symbols, relations,
                       left_out, occurred_at)
VALUES (%(brain)s, %(repository)s, %(key)s, %(revision)s, %(scope)s, %(trusted)s, %(coverage)s, %(files)s, %(symbols)s,
        %(relations)s, %(left_out)s, %(occurred_at)s)
ON CONFLICT (brain_id, repository, key) DO NOTHING RETURNING id;

-- name: snapshot_id
SELECT id FROM snapshots WHERE brain_id = %(brain)s AND repository = %(repository)s AND key = %(key)s;

-- name: add_files
INSERT INTO code_files (snapshot_id, position, path, size, body)
SELECT %(snapshot)s, f.place - 1, f.path, f.size, coalesce(f.body, (
    SELECT p.body FROM code_parts p
    WHERE p.brain_id = %(brain)s AND p.repository = %(repository)s AND p.id = ANY(%(parts)s::text[]) AND p.path = f.path
))
FROM unnest(%(paths)b::text[], %(sizes)b::integer[], %(bodies)b::bytea[]) WITH ORDINALITY AS f (path, size, body, place);

-- name: keys
SELECT key FROM snapshots WHERE brain_id = %s AND repository = %s;
