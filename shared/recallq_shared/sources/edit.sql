-- name: message
SELECT source_id, base, position, version, id, speaker, text, occurred_at, trusted, role, tools_from, metadata
FROM messages WHERE source_id = %s AND id = %s AND base + 0 = %s;

-- name: copy_others
-- Each keeps its position, so an erased message still leaves its gap.
INSERT INTO messages (source_id, base, position, version, id, speaker, text, occurred_at, trusted, role, tools_from, metadata, extracted)
SELECT source_id, %(new)s, position, %(new)s, id, speaker, text, occurred_at, trusted, role, tools_from, metadata, extracted
FROM messages WHERE source_id = %(source)s AND base = %(old)s AND position <> %(position)s;
