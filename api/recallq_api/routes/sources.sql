-- name: summary
s.key AS id, CASE WHEN v.text IS NULL THEN 'conversation' ELSE 'document' END AS kind, v.version,
CASE WHEN v.version = s.visible AND EXISTS (SELECT FROM unembedded WHERE source_id = s.id AND refused_at IS NULL OFFSET 0)
     THEN 'indexing'
     WHEN v.version = s.visible THEN 'searchable'
     WHEN v.version > s.settled THEN 'indexing'
     WHEN v.version = s.latest THEN 'retired'
     ELSE 'superseded' END AS state,
v.title, v.occurred_at, v.collection, v.metadata, v.scope, v.origin, v.trusted, v.size AS bytes, s.expires_at, v.written_at,
v.standing,
EXISTS (
    SELECT FROM supports p,
         LATERAL (SELECT FROM claim_revisions r
                  WHERE r.claim_id = p.claim_id AND r.base = p.base AND r.to_epoch = 9223372036854775807
                    AND (r.withholds = 'all' OR (r.withholds = 'spans' AND p.extent <> 'source')) OFFSET 0) r,
         LATERAL (SELECT FROM claims c WHERE c.id = p.claim_id AND {claim_in_scope} OFFSET 0) c,
         LATERAL (SELECT item_id FROM cited_items WHERE support_id = p.id OFFSET 0) cited,
         LATERAL (SELECT FROM items i WHERE i.brain_id = s.brain_id AND i.id = cited.item_id
                    AND i.to_epoch = 9223372036854775807 OFFSET 0) i
    WHERE p.source_id = s.id AND v.version = s.visible OFFSET 0
) AS withheld;

-- name: visible
s.brain_id = %(brain)s AND coalesce(s.expires_at > now(), true) AND {in_scope};

-- name: visible_now
-- An old version obeys the source's present scope as well as its own.
(SELECT {in_scope} FROM versions v WHERE v.source_id = s.id AND v.version = s.latest);

-- name: is_old
-- Whether the version `v` holds a text, a title or metadata that the one in recall has replaced. An append replaces none.
EXISTS (
    SELECT FROM versions present
    WHERE present.source_id = s.id AND present.version = coalesce(s.visible, s.latest) AND present.base > v.version
      AND (present.text_digest, present.title, present.metadata) IS DISTINCT FROM (v.text_digest, v.title, v.metadata)
) AS is_old;

-- name: list
SELECT * FROM (
    SELECT {summary}
    FROM sources s, LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
    WHERE {visible} AND s.key > %(after)s AND starts_with(s.key, %(prefix)s)
      AND (%(source_ids)s::text[] IS NULL OR s.key = ANY(%(source_ids)s::text[]))
      AND (%(pattern)s::text IS NULL OR s.key ~ %(pattern)s OR v.title ~ %(pattern)s)
      AND v.scope ?& %(dimensions)s::text[]
) listed
WHERE coalesce(kind = %(kind)s, true) AND coalesce(state = %(state)s, true) AND coalesce(standing = %(standing)s, true)
  AND (%(collection)s::text IS NULL OR collection = %(collection)s)
  AND (%(collections)s::text[] IS NULL OR collection = ANY(%(collections)s::text[]))
ORDER BY id LIMIT %(limit)s;

-- name: versions
SELECT {summary}, {is_old} FROM sources s JOIN versions v ON v.source_id = s.id
WHERE {visible} AND {visible_now} AND s.key = %(key)s AND v.version < %(after)s
ORDER BY v.version DESC LIMIT %(limit)s;

-- name: version
SELECT {summary}, {is_old}, v.text, v.aliases, v.relations, v.locations, v.source_id, v.base, v.messages AS count
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = coalesce(%(version)s, s.latest)
WHERE {visible} AND {visible_now} AND s.key = %(key)s;

-- name: messages
SELECT id, speaker, text, occurred_at, role, coalesce(metadata, '{}') AS metadata FROM messages
WHERE source_id = %(source_id)s AND base = %(base)s AND position < %(count)s AND position BETWEEN %(first)s AND %(last)s
ORDER BY position;

-- name: position
SELECT position, text FROM messages
WHERE source_id = %(source_id)s AND base = %(base)s AND position < %(count)s AND id = %(message_id)s;
