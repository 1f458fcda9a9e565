-- name: sources
SELECT s.key, s.key, s.retired, s.settled < s.latest OR {lacks_vectors}, {items}
FROM sources s, LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v,
     (SELECT NULL::text AS id) m
WHERE s.brain_id = %(brain)s AND s.key = ANY(%(ids)s::text[]) AND {visible};

-- name: messages
-- Messages are indexed by their conversation, so this looks into each source that the user could have.
SELECT m.id, s.key, s.retired, s.settled < m.version OR {lacks_vectors}, {items}
FROM sources s,
     LATERAL (SELECT id, base, version FROM messages WHERE source_id = s.id AND id = ANY(%(ids)s::text[]) OFFSET 0) m,
     LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
WHERE s.brain_id = %(brain)s AND s.key IS NOT NULL AND coalesce(s.user_id = %(user)s::text, true)
  AND m.base = v.base AND {visible}
ORDER BY s.key;

-- name: visible
coalesce(s.expires_at > %(now)s, true) AND {in_scope};

-- name: lacks_vectors
EXISTS (SELECT FROM unembedded WHERE source_id = s.id AND refused_at IS NULL OFFSET 0);

-- name: items
ARRAY(
    SELECT id FROM items i
    WHERE source_id = s.id AND from_epoch <= %(latest_epoch)s AND (m.id IS NULL OR message_id = m.id) AND {in_scope}
    ORDER BY id
);

-- name: passing
SELECT i.id FROM items i WHERE i.id = ANY(%(expected)s::integer[]) AND {passes};
