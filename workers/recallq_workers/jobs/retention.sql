-- name: due
UPDATE brains SET prune_at = now() + %s
WHERE id = ANY(ARRAY(SELECT id FROM brains WHERE prune_at <= now() AND name IS NOT NULL LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED))
RETURNING id;

-- name: unfinished
SELECT FROM jobs WHERE brain_id = %s AND kind = 'prune' AND finished_at IS NULL;

-- name: sources
SELECT id FROM sources WHERE brain_id = %(brain)s AND id > %(after)s AND settled > 1 AND key IS NOT NULL ORDER BY id LIMIT %(limit)s;

-- name: unwanted
-- An append replaces nothing, so the old versions are those before the base of the last one that was settled.
SELECT s.id, old.version
FROM (SELECT retention FROM brains WHERE id = %(brain)s) b, sources s, LATERAL (
    SELECT version, row_number() OVER (ORDER BY version DESC) AS place FROM versions
    WHERE source_id = s.id AND version < (SELECT base FROM versions WHERE source_id = s.id AND version = s.settled)
) old, LATERAL (
    SELECT now() - at AS age FROM epochs WHERE brain_id = %(brain)s AND epoch = (
        SELECT from_epoch FROM versions
        WHERE source_id = s.id AND version > old.version AND from_epoch IS NOT NULL ORDER BY version LIMIT 1
    ) OFFSET 0
) replaced
WHERE s.id = ANY(%(sources)s::bigint[]) AND replaced.age > %(grace)s
  AND (old.place > (b.retention ->> 'versions')::integer OR replaced.age > (b.retention ->> 'days')::float8 * interval '1 day')
  AND NOT EXISTS (SELECT FROM supports WHERE source_id = s.id AND version = old.version OFFSET 0)
ORDER BY s.id, old.version LIMIT %(limit)s;

-- name: delete_versions
DELETE FROM versions v USING unnest(%(sources)s::bigint[], %(versions)s::integer[]) AS pruned (source_id, version)
WHERE v.source_id = pruned.source_id AND v.version = pruned.version;

-- name: delete_messages
DELETE FROM messages m
WHERE source_id = ANY(%(sources)s::bigint[]) AND NOT EXISTS (
    SELECT FROM versions v WHERE v.source_id = m.source_id AND v.version >= m.version AND v.base = m.base OFFSET 0
);

-- name: tombstone_items
-- Those that no remaining version holds. The purge deletes them, with their postings and vectors.
UPDATE items i SET from_epoch = 9223372036854775807, to_epoch = 0, signature = NULL
WHERE source_id = ANY(%(sources)s::bigint[]) AND to_epoch BETWEEN 1 AND 9223372036854775806 AND NOT EXISTS (
    SELECT FROM versions v WHERE v.source_id = i.source_id AND v.version >= i.version AND v.from_epoch < i.to_epoch OFFSET 0
)
RETURNING id;
