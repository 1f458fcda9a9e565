-- name: neighbours
-- An item of an earlier version has the neighbours that it had when it was last current.
SELECT i.id, i.position, other.position - i.position, other.id
FROM items i, LATERAL (
    SELECT id, position FROM items
    WHERE source_id = i.source_id
      AND position BETWEEN i.position - %(reach)s::integer AND i.position + %(reach)s::integer AND position <> i.position
      AND from_epoch <= least(%(epoch)s::bigint, i.to_epoch - 1) AND to_epoch > least(%(epoch)s::bigint, i.to_epoch - 1)
    OFFSET 0
) other
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);
