-- name: shown
c.key AS id, r.revision, c.subject, c.predicate, r.value, c.scope, r.valid_from, r.valid_until, r.review, r.lifecycle,
{freshness} AS freshness, r.operational, r.environments, r.superseded_by, r.withholds, r.note, r.author, r.written_at,
r.standing, c.multi_valued,
(SELECT name FROM tokens t WHERE t.id = r.author AND (%(unpinned)s OR t.id = %(caller)s)) AS author_name,
ARRAY(SELECT rival.key {rivals} ORDER BY rival.key LIMIT 10) AS conflicts,
(SELECT json_agg(json_build_object(
    'source_id', CASE WHEN p.fact IS NULL THEN p.source_key END, 'version', p.version, 'message_id', p.message_id,
    'bytes', CASE WHEN p.extent <> 'source' THEN p.span[1:2] END, 'code', p.fact,
    'excerpt', CASE WHEN g.intact OR p.fact IS NOT NULL OR %(history)s THEN p.excerpt END, 'intact', g.intact
) ORDER BY p.position) {supports}) AS supports;

-- name: list
SELECT {shown}
FROM claims c, LATERAL (
    SELECT * FROM claim_revisions WHERE claim_id = c.id AND from_epoch <= %(epoch)s ORDER BY revision DESC LIMIT 1
) r
WHERE c.brain_id = %(brain)s AND c.key > %(after)s AND {own} AND {visible}
  AND coalesce(r.review = %(review)s, true) AND coalesce(r.lifecycle = %(lifecycle)s, true)
  AND coalesce(lower(c.subject) = lower(%(subject)s), true) AND coalesce(r.standing = %(standing)s, true)
  AND coalesce((r.lifecycle = 'active' AND r.review <> 'rejected' AND r.superseded_by IS NULL) = %(in_force)s, true)
  AND (%(freshness)s::text IS NULL OR {freshness} = %(freshness)s)
  AND (%(conflicted)s::boolean IS NULL OR EXISTS (SELECT {rivals} OFFSET 0) = %(conflicted)s)
  AND (%(source)s::text IS NULL OR EXISTS (SELECT {supports} AND p.source_key = %(source)s OFFSET 0))
ORDER BY c.key LIMIT %(limit)s;

-- name: one
SELECT {shown}
FROM claims c, LATERAL (
    SELECT * FROM claim_revisions
    WHERE claim_id = c.id AND from_epoch <= %(epoch)s AND coalesce(revision = %(revision)s, true)
    ORDER BY revision DESC LIMIT 1
) r
WHERE c.brain_id = %(brain)s AND c.key = %(key)s AND {visible};

-- name: revisions
SELECT {shown}
FROM claims c, LATERAL (
    SELECT * FROM claim_revisions WHERE claim_id = c.id AND from_epoch <= %(epoch)s AND revision < %(after)s OFFSET 0
) r
WHERE c.brain_id = %(brain)s AND c.key = %(key)s AND {visible}
ORDER BY r.revision DESC LIMIT %(limit)s;

-- name: give_up
UPDATE jobs
SET payload = '{}', finished_at = coalesce(finished_at, now()),
    status = CASE WHEN result IS NULL THEN 'cancelled' ELSE 'succeeded' END
WHERE id = %s RETURNING result;
