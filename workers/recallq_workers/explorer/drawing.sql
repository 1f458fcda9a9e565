-- name: kinds
SELECT id, recorded ->> 'kind' FROM items WHERE brain_id = %(brain)s AND id = ANY(%(ids)s::integer[]) AND kind = 'code';
