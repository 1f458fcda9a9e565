-- name: kinds
SELECT id, recorded ->> 'kind' FROM items WHERE brain_id = %(brain)s AND id = ANY(%(ids)s::integer[]) AND kind = 'code';

-- name: lines_of_code
SELECT w.fact, w.line, i.id, split_part(i.text, E'\n', w.line - i.span[3] + 1)
FROM unnest(%(facts)s::integer[], %(lines)s::integer[]) AS w (fact, line), LATERAL (
    SELECT via FROM code_edges WHERE snapshot_id = ANY(%(snapshots)s::bigint[]) AND start = w.fact AND line = w.line LIMIT 1
) e, LATERAL (SELECT id, text, span FROM items WHERE brain_id = %(brain)s AND id = e.via OFFSET 0) i
WHERE w.line BETWEEN i.span[3] AND i.span[4];
