-- name: values
-- A record is a fragment or a code fact, or one support of a claim.
SELECT value::text, string_agg(int4send(id) || int4send(support), '')
FROM (
    SELECT i.id, 0 AS support, {of_item} AS value
    FROM items i
    WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]) AND i.kind <> 'claim'
    UNION ALL
    SELECT i.id, cited.position, cited.value
    FROM items i, LATERAL ({revision}) r, LATERAL (SELECT p.position, {of_support} AS value {supports} OFFSET 0) cited
    WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]) AND i.kind = 'claim'
) records
GROUP BY 1;

-- name: metadata_of_item
(SELECT jsonb_object_agg(key, labels.metadata -> key)
 FROM (
     -- A message's own metadata overlays its conversation's.
     SELECT v.metadata || coalesce((
         SELECT m.metadata FROM messages m WHERE m.source_id = i.source_id AND m.id = i.message_id AND m.base = v.base
     ), '{}') AS metadata
     -- The first version that held the item, of those that retention has left.
     FROM versions v WHERE v.source_id = i.source_id AND v.version >= i.version AND v.from_epoch IS NOT NULL
     ORDER BY v.version LIMIT 1
 ) labels, unnest(%(keys)s::text[]) key
 WHERE labels.metadata ? key);

-- name: metadata_of_support
(SELECT jsonb_object_agg(key, g.metadata -> key) FROM unnest(%(keys)s::text[]) key WHERE g.metadata ? key);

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

-- name: touched
SELECT string_agg(int4send(id), '') FROM epochs e, unnest(e.touched) id
WHERE e.brain_id = %(brain)s AND e.epoch > %(since)s AND e.epoch <= %(until)s;
