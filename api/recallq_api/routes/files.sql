-- name: list
SELECT f.file AS name,
       CASE WHEN count(*) = max(f.siblings) AND bool_and(s.latest = f.version AND s.settled = f.version)
                 AND bool_and(f.reader = %(reader)s)
                 AND bool_and(NOT EXISTS (SELECT FROM unembedded WHERE source_id = s.id OFFSET 0))
            THEN max(f.digest) END AS digest,
       max(f.digest) AS sent_digest, max(f.folder) AS folder
FROM file_sources f,
LATERAL (
    SELECT id, latest, settled FROM sources
    WHERE id = f.source_id AND key IS NOT NULL AND NOT retired AND coalesce(expires_at > now(), true) OFFSET 0
) s,
LATERAL (SELECT FROM versions v WHERE v.source_id = s.id AND v.version = s.latest AND {in_scope} OFFSET 0) seen
WHERE f.brain_id = %(brain)s AND f.file > %(after)s AND starts_with(f.file, %(prefix)s)
GROUP BY f.file ORDER BY f.file LIMIT %(limit)s;
