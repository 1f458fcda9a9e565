-- name: visible
SELECT s.id AS number, s.key AS id, s.repository, s.revision, s.files, s.symbols, s.relations, s.coverage, s.scope,
       CASE WHEN s.published THEN 'searchable' ELSE 'indexing' END AS state, s.occurred_at, s.created_at AS published_at,
       count(*) OVER (PARTITION BY s.repository) AS of,
       -- One that is not yet published ranks below all that are.
       coalesce((SELECT max(epoch) FROM publications WHERE snapshot_id = s.id), -s.id) AS rank
FROM snapshots s WHERE s.brain_id = %(brain)s AND {in_scope};

-- name: newest_of_each
SELECT DISTINCT ON (repository) * FROM ({visible}) v WHERE repository > %(after)s
ORDER BY repository, rank DESC LIMIT %(limit)s;

-- name: snapshots_of
SELECT * FROM ({visible}) v WHERE repository = %(repository)s AND coalesce(rank < %(before)s::bigint, true)
ORDER BY rank DESC LIMIT %(limit)s;

-- name: by_id
SELECT * FROM ({visible}) v WHERE number = %(id)s;

-- name: file
SELECT body FROM code_files WHERE snapshot_id = %s AND path = %s;
