-- name: items
-- Those of history too, which `knowledge_at` can still recall; but not the erased.
SELECT id, digest, {columns} FROM items i
WHERE brain_id = %s AND id > %s AND id <= %s AND from_epoch <> %s;

-- name: standing
SELECT DISTINCT digest FROM items WHERE brain_id = %s AND id > %s AND id <= %s AND from_epoch <> %s;

-- name: serve
-- What the old space lacked is of no more concern.
WITH forgotten AS (DELETE FROM unembedded WHERE brain_id = %(brain)s)
UPDATE brains SET space_id = %(space)s WHERE id = %(brain)s;

-- name: delete_some
DELETE FROM vectors
WHERE space_id = %(space)s AND digest IN (SELECT digest FROM vectors WHERE space_id = %(space)s LIMIT %(limit)s);

-- name: drop
DELETE FROM spaces WHERE id = %s;
