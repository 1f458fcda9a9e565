-- name: items
SELECT id FROM items WHERE snapshot_id = ANY(%(ids)s::bigint[]);

-- name: belonging_to
SELECT id, repository, key FROM snapshots WHERE brain_id = %(brain)s AND {0};

-- name: repositories
SELECT DISTINCT repository FROM snapshots WHERE id = ANY(%(ids)s::bigint[]);

-- name: parts
DELETE FROM code_parts
WHERE brain_id = %(brain)s AND repository IN (SELECT repository FROM snapshots WHERE id = ANY(%(ids)s::bigint[]));

-- name: jobs
UPDATE jobs SET status = 'failed', result = NULL, warnings = '{}', error = %(error)s, finished_at = coalesce(finished_at, now())
WHERE brain_id = %(brain)s AND kind = 'snapshot' AND (payload ->> 'snapshot')::bigint = ANY(%(ids)s::bigint[]);

-- name: reports
UPDATE jobs SET payload = payload - 'choice', result = CASE WHEN result IS NOT NULL THEN '{"graphs": []}'::jsonb END
WHERE brain_id = %(brain)s AND kind IN ('rebuild', 'verify');

-- name: snapshots
DELETE FROM snapshots WHERE id = ANY(%(ids)s::bigint[]);

-- name: has_code
UPDATE brains SET has_code = EXISTS (SELECT FROM snapshots WHERE brain_id = %(brain)s AND published) WHERE id = %(brain)s;

-- name: used
SELECT snapshot_id FROM manifest_entries WHERE snapshot_id = ANY(%(ids)s::bigint[])
UNION
SELECT snapshot_id FROM supports WHERE snapshot_id = ANY(%(ids)s::bigint[])
UNION
SELECT (payload ->> 'snapshot')::bigint FROM jobs WHERE brain_id = %(brain)s AND kind = 'snapshot' AND finished_at IS NULL;
