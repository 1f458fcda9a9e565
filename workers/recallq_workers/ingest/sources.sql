-- name: due
SELECT j.position, s.id, j.version, s.key, s.named, s.settled, s.erasures, s.visible,
       (SELECT v.size - coalesce((
            SELECT size FROM versions WHERE source_id = s.id AND version = s.visible AND version >= v.base
        ), 0) FROM versions v WHERE v.source_id = s.id AND v.version = j.version),
       EXISTS (SELECT FROM unembedded WHERE source_id = s.id OFFSET 0)
FROM job_sources j, LATERAL (SELECT * FROM sources WHERE id = j.source_id OFFSET 0) s
WHERE j.job_id = %s AND j.position >= %s AND s.key IS NOT NULL AND s.settled < j.version
ORDER BY j.position LIMIT %s;

-- name: embed_job_waits
SELECT FROM jobs WHERE brain_id = %s AND kind = 'embed' AND finished_at IS NULL AND status = 'queued';

-- name: unerased
SELECT FROM sources WHERE id = ANY(%s::bigint[]) AND key IS NOT NULL;
