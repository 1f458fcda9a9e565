-- name: items
SELECT source_key, id, title, span[1], span[2] FROM items WHERE snapshot_id = %s AND source_key = ANY(%s::text[]) ORDER BY id;

-- name: labels
SELECT scope, attribution FROM items WHERE brain_id = (SELECT brain_id FROM snapshots WHERE id = %s) AND id = %s;

-- name: file
SELECT body FROM code_files WHERE snapshot_id = %s AND path = %s;
