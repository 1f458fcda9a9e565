-- name: values
-- A record is a fragment or a code fact, or one support of a claim.
SELECT CASE WHEN is_long THEN (
           SELECT json_object_agg(e.key, CASE WHEN e.key = ANY(%(keys)s::text[]) THEN e.value END)::text FROM jsonb_each(body::jsonb) e
       ) ELSE body END, records, is_long
FROM (
    SELECT body, string_agg(int4send(id) || int4send(support), '') AS records,
           starts_with(body, '{{') AND octet_length(body) > %(longest)s AS is_long
    FROM (
        SELECT i.id, 0 AS support, {of_item}::text COLLATE "C" AS body
        FROM items i
        WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]) AND i.kind <> 'claim'
        UNION ALL
        SELECT i.id, cited.position, cited.value::text COLLATE "C"
        FROM items i, LATERAL ({revision}) r, LATERAL (SELECT p.position, {of_support} AS value {supports} OFFSET 0) cited
        WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]) AND i.kind = 'claim'
    ) records
    GROUP BY 1
) grouped;

-- name: metadata_of_item
-- A message's own metadata overlays its conversation's. A framework's copy of the message may be megabytes, and is left out.
(SELECT v.metadata || coalesce((
     SELECT CASE WHEN m.metadata ->> 'original' ^@ '{"object":' THEN m.metadata - 'original' ELSE m.metadata END
     FROM messages m WHERE m.source_id = i.source_id AND m.id = i.message_id AND m.base = v.base
 ), '{}')
 -- The first version that held the item, of those that retention has left.
 FROM versions v WHERE v.source_id = i.source_id AND v.version >= i.version AND v.from_epoch IS NOT NULL
 ORDER BY v.version LIMIT 1);

-- name: metadata_of_support
g.metadata;

-- name: collection_of_item
to_jsonb(i.collection);

-- name: collection_of_support
to_jsonb(g.collection);

-- name: source_id_of_item
to_jsonb(i.source_key);

-- name: source_id_of_support
to_jsonb(p.source_key);

-- name: occurred_at_of_item
to_jsonb(i.occurred_at);

-- name: occurred_at_of_support
-- A claim has a date of its own.
to_jsonb(i.occurred_at);
