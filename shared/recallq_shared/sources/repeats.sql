-- name: held
-- Metadata is compared here, because jsonb does not give every number back as it was written.
SELECT m.id, ARRAY(SELECT text FROM messages WHERE source_id = m.source_id AND id = m.id), m.speaker, m.role, m.occurred_at, m.metadata IS NOT DISTINCT FROM sent.metadata AS same_metadata
FROM json_to_recordset(%s) AS sent (id text, metadata jsonb),
     LATERAL (SELECT * FROM messages WHERE source_id = %s AND id = sent.id AND base + 0 = %s OFFSET 0) m;
