-- name: read_from
SELECT f.source_id, f.file FROM file_sources f, LATERAL (SELECT retired FROM sources WHERE id = f.source_id OFFSET 0) s
WHERE f.source_id = ANY(%s::bigint[]) AND NOT s.retired;

-- name: record
INSERT INTO file_sources (brain_id, reader, folder, source_id, file, digest, version, siblings, labels)
SELECT %s, %s, %s::text, * FROM unnest(%s::bigint[], %s::text[], %s::text[], %s::integer[], %s::integer[], %s::jsonb[])
ON CONFLICT (source_id) DO UPDATE
SET file = excluded.file, digest = excluded.digest, version = excluded.version, siblings = excluded.siblings,
    labels = excluded.labels, reader = excluded.reader,
    folder = coalesce(excluded.folder, CASE WHEN file_sources.file = excluded.file THEN file_sources.folder END);

-- name: forget
DELETE FROM file_sources WHERE source_id = ANY(%s::bigint[]);
