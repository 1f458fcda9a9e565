-- name: live
-- The source `s` is not erased or expired, and has the caller's pin in its scope.
s.brain_id = %(brain)s AND s.key IS NOT NULL AND coalesce(s.expires_at > now(), true)
AND (SELECT {own} FROM versions WHERE source_id = s.id AND version = s.latest);

-- name: page
(SELECT DISTINCT s.user_id AS id FROM sources s WHERE s.user_id > %(after)s AND {live} ORDER BY 1 LIMIT %(limit)s)
UNION
SELECT scope ->> 'user_id' FROM (
    SELECT scope FROM claims WHERE brain_id = %(brain)s
    UNION ALL SELECT scope FROM snapshots WHERE brain_id = %(brain)s
    UNION ALL SELECT scope FROM tasks WHERE brain_id = %(brain)s
) others
WHERE scope ->> 'user_id' > %(after)s AND {own}
ORDER BY 1 LIMIT %(limit)s;

-- name: one
SELECT %(user)s::text AS id;

-- name: counts
SELECT u.id, written.documents, written.conversations, written.messages, stated.claims, written.bytes,
       greatest(written.at, stated.at) AS last_written_at,
       (SELECT count(*) FROM snapshots WHERE brain_id = %(brain)s AND scope ->> 'user_id' = u.id AND {own}) AS snapshots,
       (SELECT count(*) FROM tasks WHERE brain_id = %(brain)s AND scope ->> 'user_id' = u.id AND {own}) AS tasks
FROM ({users}) u, LATERAL (
    SELECT count(*) FILTER (WHERE v.text IS NOT NULL) AS documents, count(*) FILTER (WHERE v.text IS NULL) AS conversations,
           coalesce(sum((SELECT count(*) FROM messages WHERE source_id = s.id AND base = v.base)), 0)::bigint AS messages,
           coalesce(sum(v.size), 0)::bigint AS bytes, max(v.written_at) AS at
    FROM sources s, LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
    WHERE s.user_id = u.id AND {live}
) written, LATERAL (
    SELECT count(DISTINCT claim_id) AS claims, max(created_at) AS at FROM items i
    WHERE scope ->> 'user_id' = u.id AND brain_id = %(brain)s AND claim_id IS NOT NULL AND {own}
      AND EXISTS (SELECT FROM claims WHERE id = i.claim_id)
) stated
ORDER BY u.id;

-- name: versions
-- A version that a later one only appended to is part of that one.
SELECT s.key, max(v.version) AS version FROM sources s JOIN versions v ON v.source_id = s.id
WHERE s.user_id = %(user)s AND {live}
GROUP BY s.key, v.base ORDER BY s.key, v.base;

-- name: claim_keys
SELECT DISTINCT source_key AS key FROM items
WHERE scope ->> 'user_id' = %(user)s AND brain_id = %(brain)s AND claim_id IS NOT NULL AND {own} ORDER BY 1;

-- name: snapshot_records
SELECT key AS id, repository, revision, scope, created_at FROM snapshots WHERE brain_id = %(brain)s AND {own} ORDER BY key;

-- name: task_records
SELECT id, scope, updated_at FROM tasks WHERE brain_id = %(brain)s AND {own} ORDER BY id;

-- name: operation_records
SELECT id, task, scope, created_at FROM operations WHERE brain_id = %(brain)s AND {own} ORDER BY created_at, id;
