-- name: vectors_held
SELECT digest FROM vectors WHERE space_id = %s AND digest = ANY(%b::bytea[]);

-- name: add_vectors
INSERT INTO vectors (space_id, digest, embedding)
SELECT %s, unnest(%b::bytea[]), unnest(%b::halfvec[]) ON CONFLICT DO NOTHING;

-- name: await_vectors
INSERT INTO unembedded (brain_id, item_id, source_id, snapshot_id)
SELECT brain_id, id, source_id, snapshot_id FROM items i
WHERE brain_id = %(brain)s AND id = ANY(%(items)b::integer[])
  AND NOT EXISTS (SELECT FROM vectors WHERE space_id = %(space)s AND digest = i.digest OFFSET 0)
ON CONFLICT (brain_id, item_id) DO NOTHING;
