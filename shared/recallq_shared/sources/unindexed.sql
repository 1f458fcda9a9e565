-- name: survey
-- A source that was stored before the view was taken, and published after, counts too: the view lacks it.
SELECT count(*), coalesce(extract(epoch FROM now() - min(v.written_at) FILTER (WHERE behind.waits)), 0)::float8,
       coalesce(bool_or(behind.refused), false), coalesce(bool_or(behind.waits), false),
       (SELECT coalesce(jsonb_agg(problem), '[]') FROM (
           SELECT DISTINCT ON (waiting ->> 'code') waiting || jsonb_build_object('retry_at', due_at) AS problem
           FROM jobs WHERE brain_id = %(brain)s AND finished_at IS NULL AND waiting IS NOT NULL
           ORDER BY waiting ->> 'code', due_at
       ) met),
       {ingest_is_paused}
FROM (
    SELECT id, bool_or(refused) AS refused, coalesce(bool_or(NOT refused), false) AS waits FROM (
        SELECT id, false AS refused FROM sources WHERE brain_id = %(brain)s AND settled < latest
        UNION ALL
        SELECT source_id, refused_at IS NOT NULL FROM unembedded WHERE brain_id = %(brain)s
        UNION ALL
        SELECT source_id, NULL FROM (
            SELECT DISTINCT source_id, version FROM items WHERE brain_id = %(brain)s AND id > %(last_item)s::integer
        ) late
        WHERE (SELECT written_at FROM versions WHERE source_id = late.source_id AND version = late.version) <= %(now)s
    ) parts GROUP BY id
) behind,
LATERAL (SELECT * FROM sources WHERE id = behind.id OFFSET 0) s,
LATERAL (SELECT scope, written_at FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
WHERE s.key IS NOT NULL AND NOT s.retired AND coalesce(s.expires_at > now(), true) AND {in_scope};
