-- name: known
SELECT m.id, m.key, m.environment, m.created_at, m.from_epoch,
       m.size - (SELECT count(*) FROM manifest_entries WHERE manifest_id = m.id) AS erased
FROM manifests m
WHERE m.brain_id = %(brain)s AND m.from_epoch <= %(epoch)s AND coalesce(m.environment = %(within)s::text, true);

-- name: named
{known} AND m.key = %(key)s;

-- name: manifests_of
{known} AND m.environment = %(environment)s AND coalesce(m.from_epoch < %(before)s::bigint, true)
ORDER BY m.from_epoch DESC LIMIT %(limit)s;

-- name: current_of_each
SELECT DISTINCT ON (environment) * FROM ({known}) m WHERE environment > %(after)s
ORDER BY environment, from_epoch DESC LIMIT %(limit)s;

-- name: head_entries
SELECT DISTINCT ON (s.repository) s.id, s.key, s.repository, s.revision, 'committed' AS state
FROM snapshots s, LATERAL (
    SELECT epoch FROM publications WHERE snapshot_id = s.id AND epoch <= %(epoch)s ORDER BY epoch DESC LIMIT 1
) p
WHERE s.brain_id = %(brain)s AND {in_scope}
ORDER BY s.repository, p.epoch DESC;

-- name: listed_entries
SELECT s.id, s.key, s.repository, s.revision, e.state
FROM manifest_entries e JOIN snapshots s ON s.id = e.snapshot_id
WHERE e.manifest_id = %(manifest)s AND {in_scope};

-- name: members
-- Every file adds a name to its graph, so a graph with no names has lost its rows.
SELECT e.*,
       CASE WHEN g.snapshot_id IS NULL OR (SELECT 1 FROM code_names WHERE snapshot_id = e.id LIMIT 1) IS NULL THEN 'missing'
            WHEN g.damaged THEN 'damaged' END,
       g.generation, g.analyser, g.verified_at, (SELECT left_out FROM snapshots WHERE id = e.id)
FROM ({entries}) e LEFT JOIN LATERAL (SELECT * FROM code_graphs WHERE snapshot_id = e.id OFFSET 0) g ON true
ORDER BY e.repository;

-- name: add
INSERT INTO manifests (brain_id, key, environment, size, from_epoch) VALUES (%s, %s, %s, %s, %s) RETURNING id;

-- name: add_entries
INSERT INTO manifest_entries (manifest_id, snapshot_id, state) SELECT %s, * FROM unnest(%s::bigint[], %s::text[]);

-- name: delete
DELETE FROM manifests WHERE brain_id = %s AND key = %s;
