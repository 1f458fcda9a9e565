-- name: scopes
-- The scopes of the files in and below each folder. '0' is the character after '/'.
-- A file's scope is that of its upload, and not one that a record in it named. An imported brain has no record of its
-- files, so a source also counts if its ID looks like a file's.
SELECT DISTINCT above, scope, retired FROM unnest(%(folders)s::text[]) AS above, LATERAL (
    SELECT CASE WHEN held.labels IS NOT NULL AND held.version = s.latest THEN coalesce(held.labels -> 'scope', '{}')
                ELSE v.scope END AS scope,
           s.retired
    FROM (
        (
            SELECT source_id, version, labels FROM file_sources
            WHERE brain_id = %(brain)s AND file > above || '/' AND file < above || '0' ORDER BY file LIMIT %(limit)s
        )
        UNION ALL
        SELECT id, NULL, NULL FROM (
            SELECT id, key FROM sources
            WHERE brain_id = %(brain)s AND key > above || '/' AND key < above || '0' ORDER BY key LIMIT %(limit)s
        ) beside
        WHERE key ~ '\.\w+(#|$)' AND NOT EXISTS (SELECT FROM file_sources WHERE source_id = beside.id OFFSET 0)
    ) held,
    LATERAL (SELECT id, latest, retired FROM sources WHERE id = held.source_id AND key IS NOT NULL OFFSET 0) s,
    LATERAL (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
    UNION ALL
    (
        SELECT scope, false FROM uploads
        WHERE brain_id = %(brain)s AND report IS NULL AND starts_with(name, above || '/') LIMIT %(limit)s
    )
) found;
