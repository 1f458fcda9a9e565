-- name: lock_brain_name
-- Erasing a brain clears its name, which waits for this lock; raising its epoch does not.
SELECT FROM brains WHERE id = %s AND name IS NOT NULL FOR KEY SHARE;

-- name: create
INSERT INTO sources (brain_id, key, named, user_id)
SELECT %s, key, named, user_id FROM unnest(%s::text[], %s::boolean[], %s::text[]) AS sent (key, named, user_id)
ORDER BY key COLLATE "C"
ON CONFLICT (brain_id, key) DO NOTHING;

-- name: lock
SELECT key, id, user_id, retired, expires_at FROM sources
WHERE brain_id = %s AND key = ANY(%s::text[])
ORDER BY key FOR NO KEY UPDATE;

-- name: latest
-- The text is not read: the row says only whether the version has one.
SELECT v.source_id, v.version, v.base, v.digest, v.text_digest, CASE WHEN v.text IS NOT NULL THEN '' END AS text,
       v.messages, v.size, v.title, v.occurred_at, v.collection, v.metadata, v.scope, v.origin, v.aliases,
       v.relations, v.trusted, v.standing
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
WHERE s.id = ANY(%s::bigint[]);

-- name: messages_held
SELECT id, text FROM messages WHERE source_id = %s AND base = %s AND id = ANY(%s::text[]);

-- name: advance
UPDATE sources s SET latest = sent.latest, expires_at = sent.expires_at, retired = false
FROM unnest(%s::bigint[], %s::integer[], %s::timestamptz[]) AS sent (id, latest, expires_at)
WHERE s.id = sent.id AND (s.latest, s.expires_at) IS DISTINCT FROM (sent.latest, sent.expires_at);

-- name: attach
INSERT INTO job_sources (job_id, position, source_id, version, outcome)
SELECT %s, %s + place - 1, source_id, version, outcome
FROM unnest(%s::bigint[], %s::integer[], %s::text[]) WITH ORDINALITY AS sent (source_id, version, outcome, place);
