-- name: lock_candidates
-- The lock keeps a message that is appended meanwhile from being left out of the merged version.
SELECT sent.key, s.id
FROM unnest(%(ids)s::text[]) AS sent (key),
LATERAL (
    SELECT id FROM sources WHERE brain_id = %(brain)s AND key = sent.key
    UNION
    SELECT id FROM sources
    WHERE chat_of(key) = chat_of(sent.key) AND brain_id + 0 = %(brain)s AND user_id IS NOT DISTINCT FROM %(user)s::text
) found,
LATERAL (SELECT id FROM sources WHERE id = found.id AND coalesce(expires_at > now(), true) FOR NO KEY UPDATE) s
ORDER BY s.id;

-- name: messages
SELECT s.id, s.key, v.scope, m.trusted, m.tools_from, json_build_object(
    'id', m.id, 'speaker', m.speaker, 'role', m.role, 'text', m.text, 'occurred_at', m.occurred_at,
    'metadata', coalesce(m.metadata, '{}')
)
FROM sources s,
LATERAL (SELECT scope, base FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v,
LATERAL (SELECT * FROM messages WHERE source_id = s.id AND base = v.base OFFSET 0) m
WHERE s.id = ANY(%s::bigint[]) ORDER BY s.id, m.position;
