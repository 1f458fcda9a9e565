-- name: vectors
SELECT string_agg(int4send(i.id) || halfvec_send(v.embedding), '')
FROM items i, LATERAL (SELECT embedding FROM vectors WHERE space_id = %(space)s AND digest = i.digest OFFSET 0) v
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);
