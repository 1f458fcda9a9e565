-- name: is_own
-- The row `u` is of text that the job's source `j` brought: a part of the document, or one of that version's messages.
EXISTS (
    SELECT FROM items i
    WHERE i.brain_id = u.brain_id AND i.id = u.item_id AND i.to_epoch = 9223372036854775807 AND (
        i.message_id IS NULL
        OR EXISTS (SELECT FROM messages m WHERE m.source_id = i.source_id AND m.id = i.message_id AND m.version = j.version)
    ) OFFSET 0
);

-- name: of_sources
-- A text that was refused before the job began is tried again, but only by a job that sends it again.
SELECT j.position, u.item_id
FROM job_sources j, LATERAL (
    SELECT item_id FROM unembedded u
    WHERE source_id = j.source_id
      AND (refused_at IS NULL OR (refused_at < (SELECT started_at FROM jobs WHERE id = %(job)s) AND {is_own}))
    ORDER BY item_id LIMIT %(limit)s
) u
WHERE j.job_id = %(job)s AND j.position >= %(number)s
ORDER BY j.position LIMIT %(limit)s;

-- name: of_snapshot
SELECT 0, item_id FROM unembedded WHERE snapshot_id = %(number)s AND refused_at IS NULL ORDER BY item_id LIMIT %(limit)s;

-- name: of_brain
SELECT 0, item_id FROM unembedded WHERE brain_id = %(brain)s AND refused_at IS NULL ORDER BY item_id LIMIT %(limit)s;

-- name: take
WITH free AS (
    SELECT item_id FROM unembedded u
    WHERE brain_id = %(brain)s AND item_id = ANY(%(items)b::integer[]) AND NOT EXISTS (
        SELECT FROM jobs WHERE id = u.taken_by AND id <> %(job)s AND status = 'running' AND attempts > 0 OFFSET 0
    )
    FOR NO KEY UPDATE SKIP LOCKED
), taken AS (
    UPDATE unembedded SET taken_by = %(job)s
    WHERE brain_id = %(brain)s AND item_id = ANY(ARRAY(SELECT item_id FROM free))
    RETURNING item_id
)
SELECT i.id, i.digest, {columns},
       i.from_epoch = 9223372036854775807 OR coalesce((SELECT key IS NULL FROM sources WHERE id = i.source_id), false) AS erased
FROM taken, LATERAL (SELECT * FROM items WHERE brain_id = %(brain)s AND id = taken.item_id OFFSET 0) i
ORDER BY i.id;

-- name: settle
-- A purge that ran during the call would never come back for the vectors of the items that it took.
WITH embedded AS (
    DELETE FROM unembedded WHERE brain_id = %(brain)s AND item_id = ANY(%(done)b::integer[])
), refused AS (
    UPDATE unembedded SET refused_at = now(), taken_by = NULL
    WHERE brain_id = %(brain)s AND item_id = ANY(%(refused)b::integer[])
)
DELETE FROM vectors WHERE space_id = %(space)s AND digest = ANY(ARRAY(
    SELECT bought FROM unnest(%(digests)b::bytea[]) bought
    WHERE NOT EXISTS (SELECT FROM items WHERE digest = bought AND brain_id + 0 = %(brain)s OFFSET 0)
));

-- name: refused
-- A refused text that a later version has replaced is no longer anybody's concern.
WITH refused AS (
    SELECT j.position, u.brain_id, u.item_id, {is_own} AS is_own
    FROM job_sources j, LATERAL (SELECT * FROM unembedded WHERE source_id = j.source_id AND refused_at IS NOT NULL OFFSET 0) u
    WHERE j.job_id = %s
), replaced AS (
    DELETE FROM unembedded u USING refused r
    WHERE (u.brain_id, u.item_id) = (r.brain_id, r.item_id)
      AND (SELECT to_epoch <> 9223372036854775807 FROM items WHERE brain_id = r.brain_id AND id = r.item_id)
)
SELECT DISTINCT position FROM refused WHERE is_own ORDER BY position;
