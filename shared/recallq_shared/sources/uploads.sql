-- name: store
INSERT INTO uploads (job_id, brain_id, name, scope, terms, content, expires_at) VALUES (%s, %s, %s, %s, %s, %b, %s);

-- name: named
SELECT id, scope FROM uploads WHERE brain_id = %s AND name = ANY(%s::text[]);

-- name: unread
SELECT id, scope FROM uploads WHERE brain_id = %s AND report IS NULL;

-- name: file_of
SELECT f.file FROM sources s JOIN file_sources f ON f.source_id = s.id WHERE s.brain_id = %s AND s.key = %s;

-- name: erase
DELETE FROM uploads WHERE id = ANY(%s::bigint[]) RETURNING report IS NULL;

-- name: erase_reports
DELETE FROM uploads WHERE id = ANY(%s::bigint[]) AND report IS NOT NULL;

-- name: of_user
SELECT id, scope FROM uploads WHERE brain_id = %s AND scope ->> 'user_id' = %s;

-- name: mark_erased
UPDATE uploads SET erased = erased || %s::bytea WHERE id = ANY(%s::bigint[]);

-- name: supersede
UPDATE uploads SET content = NULL, terms = NULL, report = '{"outcome": "superseded", "warnings": []}'
WHERE id = ANY(%s::bigint[]) AND report IS NULL;

-- name: sources_of
SELECT f.file, f.folder, s.id, s.key, v.scope, s.retired, v.is_document
FROM file_sources f,
LATERAL (SELECT id, key, latest, retired FROM sources WHERE id = f.source_id AND key IS NOT NULL OFFSET 0) s,
LATERAL (SELECT scope, text IS NOT NULL AS is_document FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
WHERE f.brain_id = %s AND f.file = ANY(%s::text[])
ORDER BY s.key;

-- name: forget_files
-- The results of finished jobs name the files that these sources came from.
DELETE FROM uploads
WHERE report IS NOT NULL AND (name, brain_id) IN (SELECT file, brain_id FROM file_sources WHERE source_id = ANY(%s::bigint[]));

-- name: naming_user
SELECT id, scope FROM uploads WHERE brain_id = %s AND users IS NOT NULL AND %s = ANY(users);

-- name: expire
DELETE FROM uploads WHERE id IN (SELECT id FROM uploads WHERE expires_at <= now() FOR UPDATE SKIP LOCKED);
