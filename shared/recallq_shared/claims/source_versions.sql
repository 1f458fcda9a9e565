-- name: labels
SELECT source_id, version, from_epoch, title, occurred_at, scope, collection, metadata, text IS NOT NULL
FROM versions WHERE source_id = %s AND version = %s AND from_epoch IS NOT NULL;

-- name: texts
SELECT m.id, coalesce(v.text, m.text)
FROM versions v LEFT JOIN LATERAL (
    SELECT id, text FROM messages
    WHERE source_id = v.source_id AND base = v.base AND position < v.messages AND coalesce(id = %(only)s, true)
    ORDER BY position
) m ON true
WHERE v.source_id = %(source)s AND v.version = %(version)s AND coalesce(v.text, m.text) IS NOT NULL;

-- name: fragments
SELECT message_id, id, span[1], span[2] FROM items
WHERE source_id = %(source)s AND from_epoch <= %(epoch)s AND to_epoch > %(epoch)s AND coalesce(message_id = %(only)s, true)
ORDER BY position;

-- name: said
SELECT speaker, occurred_at FROM messages
WHERE source_id = %(source)s AND id = %(only)s
  AND base = (SELECT base FROM versions WHERE source_id = %(source)s AND version = %(version)s);
