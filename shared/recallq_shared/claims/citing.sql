-- name: source
SELECT s.id, s.key, v.version, s.visible, v.version > s.settled AND EXISTS (
    SELECT FROM job_sources w WHERE w.source_id = s.id AND w.version >= v.version
    AND (SELECT finished_at IS NULL FROM jobs WHERE id = w.job_id)
)
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = coalesce(%(version)s::integer, s.latest)
WHERE s.brain_id = %(brain)s AND s.key = %(key)s AND coalesce(s.expires_at > now(), true) AND {in_scope}
  AND (SELECT {in_scope} FROM versions v WHERE v.source_id = s.id AND v.version = s.latest);

-- name: copies
-- The rows in which other versions held the same fragments, in other places. History shows them.
SELECT id FROM items
WHERE source_id = %(source)s AND to_epoch BETWEEN 1 AND 9223372036854775806 AND (coalesce(message_id, ''), text) IN (
    SELECT coalesce(message_id, ''), text FROM items WHERE source_id = %(source)s AND id = ANY(%(items)b::integer[])
);

-- name: add
INSERT INTO supports (claim_id, base, position, extent, source_id, version, message_id, snapshot_id, fact, source_key,
                      span, digest, excerpt, scope, attribution)
VALUES (%(claim_id)s, %(base)s, %(position)s, %(extent)s, %(source_id)s, %(version)s, %(message_id)s, %(snapshot_id)s,
        %(fact)s, %(source_key)s, %(span)s, %(digest)s, %(excerpt)s, %(scope)s, %(attribution)s)
RETURNING id;
