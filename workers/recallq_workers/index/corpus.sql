-- name: items
SELECT i.id, i.key, i.kind, i.source_key, i.position, i.text, i.title, i.heading, i.message_id, i.speaker,
       i.occurred_at, i.lineage, d.body, i.attribution ->> 'role', i.scope ->> 'user_id'
FROM items i, LATERAL (
    SELECT body FROM descriptions WHERE brain_id = i.brain_id AND generation = %(generation)s AND item_id = i.id OFFSET 0
) d
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);

-- name: origins
-- Versions share rows, so an item cites the last version that held it at the read point.
-- If retention has deleted those, it cites the first that is left.
SELECT i.id, coalesce(v.version, i.version),
       CASE WHEN i.version < v.version AND v.shifts IS NOT NULL THEN shifted(i.span, i.position, v.shifts) ELSE i.span END,
       i.to_epoch <= %(epoch)s::bigint, i.attribution,
       (SELECT jsonb_object_agg(key, labels -> key)
        FROM unnest(%(keys)s::text[]) key, LATERAL (
            -- A message's own metadata goes before its conversation's.
            SELECT v.metadata || coalesce((
                SELECT metadata FROM messages WHERE source_id = i.source_id AND id = i.message_id AND base = v.base
            ), '{}') AS labels
        ) merged
        WHERE labels ? key)
FROM items i LEFT JOIN LATERAL (
    (SELECT version, base, metadata, shifts FROM versions
     WHERE source_id = i.source_id AND version >= i.version AND from_epoch <= least(%(epoch)s::bigint, i.to_epoch - 1)
     ORDER BY version DESC LIMIT 1)
    UNION ALL
    (SELECT version, base, metadata, shifts FROM versions
     WHERE source_id = i.source_id AND version >= i.version AND from_epoch IS NOT NULL ORDER BY version LIMIT 1)
    LIMIT 1
) v ON true
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);
