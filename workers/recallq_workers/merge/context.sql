-- name: origins
-- Versions share rows, so an item cites the last version that held it at the read point.
SELECT i.id, coalesce(v.version, i.version), i.span, i.to_epoch <= %(epoch)s::bigint, i.attribution,
       (SELECT jsonb_object_agg(key, v.metadata -> key) FROM unnest(%(keys)s::text[]) key WHERE v.metadata ? key)
FROM items i LEFT JOIN LATERAL (
    SELECT version, metadata FROM versions
    WHERE source_id = i.source_id AND from_epoch <= least(%(epoch)s::bigint, i.to_epoch - 1)
    ORDER BY version DESC LIMIT 1
) v ON true
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);

-- name: not_indexed
SELECT count(*) FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
WHERE s.brain_id = %(brain)s AND s.settled < s.latest AND s.key IS NOT NULL AND {in_scope};
