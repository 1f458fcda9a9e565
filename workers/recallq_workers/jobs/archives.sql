-- name: result
SELECT result FROM jobs WHERE id = %s;

-- name: changing
SELECT FROM jobs WHERE brain_id = %s AND finished_at IS NULL AND kind IN ('rebuild', 'reembed', 'recut');

-- name: adopt
WITH forgotten AS (DELETE FROM epochs WHERE brain_id = %(brain)s),
     pooled AS (
         UPDATE spaces SET always_mean = %(always_mean)s, needs_entry = %(needs_entry)s
         WHERE brain_id = %(brain)s AND model = %(embedding)s
     )
UPDATE brains
SET language = %(language)s, cutter = %(cutter)s, retention = %(retention)s || retention,
    chosen = ARRAY(SELECT DISTINCT unnest(chosen || %(chosen)s::text[]) ORDER BY 1),
    prune_at = CASE WHEN %(retention)s || retention <> '{}' THEN now() END,
    require_scope = ARRAY(SELECT DISTINCT unnest(require_scope || %(required)s::text[]) ORDER BY 1)
WHERE id = %(brain)s;

-- name: progress
UPDATE jobs SET done = least(%s, total) WHERE id = %s AND finished_at IS NULL;

-- name: broken
-- What the tables' constraints leave unchecked, and later work relies on.
SELECT 'a source lacks one of its versions' FROM sources s
WHERE s.brain_id = %(brain)s AND (s.settled > s.latest OR EXISTS (
    SELECT FROM unnest(ARRAY[s.latest, coalesce(s.visible, s.latest)]) wanted
    WHERE NOT EXISTS (SELECT FROM versions WHERE source_id = s.id AND version = wanted OFFSET 0)
))
UNION ALL
SELECT 'a snapshot lacks some of its files' FROM snapshots s
WHERE s.brain_id = %(brain)s AND s.files <> (SELECT count(*) FROM code_files WHERE snapshot_id = s.id)
UNION ALL
SELECT 'a support cites what is not there'
FROM claims c, LATERAL (SELECT * FROM supports WHERE claim_id = c.id OFFSET 0) p
WHERE c.brain_id = %(brain)s AND NOT CASE WHEN p.extent = 'code' THEN p.snapshot_id IS NOT NULL AND p.fact IS NOT NULL ELSE EXISTS (
    SELECT FROM versions v
    WHERE v.source_id = p.source_id AND v.version = p.version AND v.from_epoch IS NOT NULL AND (
        p.extent = 'source' OR (p.message_id IS NULL AND v.text IS NOT NULL) OR EXISTS (
            SELECT FROM messages WHERE source_id = v.source_id AND id = p.message_id AND base = v.base AND position < v.messages
        )
    ) OFFSET 0
) END
LIMIT 1;

-- name: arrive
WITH marked AS (
    INSERT INTO expiries (brain_id, at)
    SELECT %(brain)s, at FROM (
        SELECT expires_at AS at FROM sources WHERE brain_id = %(brain)s
        UNION
        SELECT unnest(ARRAY[r.valid_from, r.valid_until])
        FROM claims c, LATERAL (SELECT * FROM claim_revisions WHERE claim_id = c.id OFFSET 0) r WHERE c.brain_id = %(brain)s
    ) times WHERE at > now()
    ON CONFLICT DO NOTHING
)
UPDATE brains
SET epoch = greatest(epoch, %(epoch)s), last_item = %(items)s,
    has_claims = EXISTS (SELECT FROM claims WHERE brain_id = %(brain)s),
    has_code = EXISTS (SELECT FROM snapshots WHERE brain_id = %(brain)s)
WHERE id = %(brain)s;

-- name: unsettled
SELECT id, latest FROM sources WHERE brain_id = %s AND settled < latest ORDER BY id;

-- name: settle
WITH dropped AS (DELETE FROM archive_parts WHERE job_id = %(job)s)
UPDATE jobs SET result = %(result)s WHERE id = %(job)s AND finished_at IS NULL;

-- name: to_embed
SELECT count(DISTINCT (SELECT digest FROM items WHERE brain_id = u.brain_id AND id = u.item_id))
FROM unembedded u WHERE brain_id = %s;
