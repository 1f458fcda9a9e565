-- name: snapshot
SELECT s.indexed, s.files, s.published, coalesce(s.id = (
           SELECT p.snapshot_id FROM snapshots other JOIN publications p ON p.snapshot_id = other.id
           WHERE other.brain_id = s.brain_id AND other.repository = s.repository ORDER BY p.epoch DESC LIMIT 1
       ), false),
       s.id, s.key, s.repository, s.revision, s.scope, s.trusted
FROM snapshots s WHERE s.id = %s;

-- name: next_files
SELECT body FROM (
    SELECT position, body, sum(size) OVER (ORDER BY position) - size AS before
    FROM code_files WHERE snapshot_id = %(snapshot)s AND position >= %(first)s ORDER BY position LIMIT 500
) files
WHERE before < %(bytes)s ORDER BY position;

-- name: advance
UPDATE snapshots SET indexed = indexed + %s WHERE id = %s AND indexed = %s;

-- name: earlier
-- The last to be published is the newest, so a repository's snapshots are published in the order of their submits.
SELECT FROM jobs own, jobs other
WHERE own.id = %(job)s AND other.brain_id = own.brain_id AND other.finished_at IS NULL AND other.kind = 'snapshot'
  AND other.submitted_at < own.submitted_at
  AND (SELECT repository FROM snapshots WHERE id = (other.payload ->> 'snapshot')::bigint AND id <> %(snapshot)s)
    = (SELECT repository FROM snapshots WHERE id = %(snapshot)s);

-- name: publish
WITH published AS (UPDATE snapshots SET published = true WHERE id = %(snapshot)s RETURNING id),
     logged AS (INSERT INTO publications (snapshot_id, epoch) SELECT id, %(epoch)s FROM published)
UPDATE brains SET has_code = true WHERE id = %(brain)s;

-- name: warn_of_refusals
-- By number, since a warning is not erased with the files that it would name.
UPDATE jobs SET warnings = warnings || refused.warning
FROM (
    SELECT 'The embedding service refused ' || count(*) || ' of the code facts. They can be found by name and by their words.'
    FROM unembedded WHERE snapshot_id = %(snapshot)s HAVING count(*) > 0
) refused (warning)
WHERE id = %(job)s AND refused.warning <> ALL(warnings);
