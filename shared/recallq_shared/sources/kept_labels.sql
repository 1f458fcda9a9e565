-- name: of_sources
-- No labels are on record for a source that was imported or has been written to by another route.
-- One that is not on record as a file's at all is found by its ID, which is the file's name if the file gave no other.
SELECT held.file,
       CASE WHEN held.version = s.latest
                 AND coalesce((held.labels ->> 'expires_at')::timestamptz, s.expires_at) IS NOT DISTINCT FROM s.expires_at
            THEN held.labels END,
       jsonb_build_object(
           'scope', v.scope, 'collection', v.collection, 'metadata', v.metadata, 'origin', v.origin, 'expires_at', s.expires_at
       )
FROM (
    SELECT file, source_id, version, labels FROM file_sources WHERE brain_id = %(brain)s AND file = ANY(%(files)s::text[])
    UNION ALL
    SELECT key, id, NULL, NULL FROM sources
    WHERE brain_id = %(brain)s AND key = ANY(%(files)s::text[])
      AND NOT EXISTS (SELECT FROM file_sources WHERE source_id = sources.id OFFSET 0)
) held,
LATERAL (SELECT id, latest, expires_at FROM sources WHERE id = held.source_id AND key IS NOT NULL OFFSET 0) s,
LATERAL (SELECT scope, collection, metadata, origin FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
ORDER BY held.file;

-- name: of_unread_uploads
SELECT name, terms -> 'kept', terms -> 'labels', scope, NOT terms ? 'may_move' FROM uploads
WHERE brain_id = %(brain)s AND name = ANY(%(files)s::text[]) AND report IS NULL ORDER BY id;
