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
-- A version that an upgrade has cut again has the items of both cuts.
SELECT i.message_id, i.id, placed.span[1], placed.span[2]
FROM versions v, items i, LATERAL (
    SELECT CASE WHEN i.version < v.version AND v.shifts IS NOT NULL THEN shifted(i.span, i.position, v.shifts) ELSE i.span END
    OFFSET 0
) placed (span)
WHERE v.source_id = %(source)s AND v.version = %(version)s AND i.source_id = %(source)s
  AND i.version <= v.version AND i.to_epoch > %(epoch)s AND coalesce(i.message_id = %(only)s, true)
ORDER BY i.position;

-- name: said
SELECT speaker, occurred_at FROM messages
WHERE source_id = %(source)s AND id = %(only)s
  AND base = (SELECT base FROM versions WHERE source_id = %(source)s AND version = %(version)s);

-- name: message_metadata
-- Without a framework's copy of the message, which may be megabytes.
SELECT CASE WHEN metadata ->> 'original' ^@ '{"object":' THEN metadata - 'original' ELSE metadata END FROM messages
WHERE source_id = %(source)s AND id = %(message)s AND metadata IS NOT NULL
  AND base = (SELECT base FROM versions WHERE source_id = %(source)s AND version = %(version)s);
