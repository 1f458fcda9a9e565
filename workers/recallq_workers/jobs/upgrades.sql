-- name: outdated
-- An upgrade that failed is begun again after an hour.
SELECT b.id, b.analyser < %(analyser)s, ARRAY(
    SELECT s.id FROM snapshots s
    WHERE s.brain_id = b.id AND (SELECT analyser FROM code_graphs WHERE snapshot_id = s.id) < %(analyser)s ORDER BY s.id
)
FROM brains b
WHERE (b.analyser < %(analyser)s OR b.cutter < %(cutter)s) AND b.name IS NOT NULL
  AND NOT EXISTS (
      SELECT FROM jobs WHERE brain_id = b.id AND finished_at IS NULL AND kind IN ('rebuild', 'recut', 'import') OFFSET 0
  )
  AND b.id NOT IN (
      SELECT brain_id FROM jobs
      WHERE dead AND submitted_at > now() - interval '1 hour' AND token_id IS NULL AND kind IN ('rebuild', 'recut')
  )
LIMIT %(limit)s;

-- name: may_start
-- One worker at a time starts upgrades, and only when few are waiting for a thread.
SELECT pg_try_advisory_xact_lock(1970300786) AND count(*) < %(limit)s
FROM jobs WHERE finished_at IS NULL AND lane IN ('', 'upkeep') AND kind IN ('rebuild', 'recut');

-- name: count
SELECT count(*) FROM sources WHERE brain_id = %(brain)s AND visible IS NOT NULL;

-- name: sources
SELECT 0, s.id, s.visible, s.key, s.named, s.settled, s.erasures, s.visible,
       (SELECT size FROM versions WHERE source_id = s.id AND version = s.visible), false
FROM (
    SELECT * FROM sources WHERE brain_id = %(brain)s AND id > %(after)s AND visible IS NOT NULL ORDER BY id LIMIT %(limit)s
) s;

-- name: mark
-- An empty signature keeps an item of the old cut out of history, where it would repeat the new ones.
-- Counting this as an erasure makes a version that was prepared against the old cut be prepared again.
WITH replaced AS (UPDATE items SET signature = '' WHERE brain_id = %(brain)s AND id = ANY(%(closed)b::integer[]))
UPDATE sources SET erasures = erasures + 1 WHERE id = ANY(%(sources)s::bigint[]);

-- name: done
UPDATE brains SET cutter = %(cutter)s WHERE id = %(brain)s AND cutter < %(cutter)s;
