-- name: last
SELECT position, id, speaker, text FROM messages
WHERE source_id = %(source)s AND base = %(base)s AND position >= %(first)s;

-- name: ids
SELECT id FROM messages
WHERE source_id = %(source)s AND base = %(base)s AND split_part(id, '-', 1) = ANY(%(prefixes)s::text[]);
