-- name: items
SELECT i.id, i.key, i.kind, i.source_key, i.position, i.text, i.title, i.heading, i.message_id, i.speaker,
       i.occurred_at, i.lineage, d.body
FROM items i, LATERAL (
    SELECT body FROM descriptions WHERE brain_id = i.brain_id AND generation = %(generation)s AND item_id = i.id OFFSET 0
) d
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);

-- name: beside
-- An item of an earlier version has the neighbours that it had when it was last current.
SELECT i.id, other.position - i.position, other.id
FROM items i, LATERAL (
    SELECT id, position FROM items
    WHERE source_id = i.source_id
      AND position BETWEEN i.position - %(reach)s::integer AND i.position + %(reach)s::integer AND position <> i.position
      AND from_epoch <= least(%(epoch)s::bigint, i.to_epoch - 1) AND to_epoch > least(%(epoch)s::bigint, i.to_epoch - 1)
    OFFSET 0
) other
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);
