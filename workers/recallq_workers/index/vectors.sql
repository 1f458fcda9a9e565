-- name: nearest
-- For an indexed space, `space` and `embedding` are spelt as in the definition of its partial index.
SELECT i.id, -v.distance, i.key
FROM (
    SELECT digest, {embedding} <#> %(vector)b::halfvec AS distance
    FROM vectors WHERE space_id = {space} ORDER BY distance LIMIT %(limit)s::integer
) v,
LATERAL (SELECT id, key FROM items WHERE digest = v.digest AND brain_id + 0 = %(brain)s OFFSET 0) i;

-- name: score
SELECT i.id, (
    SELECT -(v.embedding <#> %(vector)b::halfvec) FROM vectors v WHERE v.space_id = %(space)s AND v.digest = i.digest
) AS cosine, i.key
FROM items i
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[])
ORDER BY cosine DESC NULLS LAST, i.key COLLATE "C"
LIMIT %(limit)s::integer;

-- name: first_by_key
SELECT id FROM items WHERE brain_id = %(brain)s AND id = ANY(%(ids)s::integer[])
ORDER BY key COLLATE "C" LIMIT %(limit)s::integer;

-- name: stored
SELECT string_agg(int4send(i.id) || halfvec_send(v.embedding), '')
FROM items i, LATERAL (SELECT embedding FROM vectors WHERE space_id = %(space)s AND digest = i.digest OFFSET 0) v
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);
