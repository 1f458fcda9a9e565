-- name: one_at_a_time
-- An advisory lock. Locking the snapshot's row could deadlock with an erasure, which takes that after the brain's lock.
SELECT pg_advisory_xact_lock(1668244581, (%s::bigint %% 2147483647)::integer);

-- name: next_generation
SELECT 1 + greatest(
    0, (SELECT generation FROM code_graphs WHERE snapshot_id = %(snapshot)s),
    (SELECT max(generation) FROM code_edges WHERE snapshot_id = %(snapshot)s),
    (SELECT max(generation) FROM code_names WHERE snapshot_id = %(snapshot)s)
);

-- name: snapshot
SELECT repository, files FROM snapshots WHERE id = %s;

-- name: items
SELECT id, source_key, title, span[3] FROM items WHERE snapshot_id = %s ORDER BY id;

-- name: files
SELECT body FROM code_files WHERE snapshot_id = %s AND position >= %s ORDER BY position LIMIT %s;

-- name: add_edges
COPY code_edges (snapshot_id, generation, start, via, line, target, relation, external) FROM STDIN;

-- name: add_names
COPY code_names (snapshot_id, generation, fact, provided, name) FROM STDIN;

-- name: swap
WITH old_edges AS (DELETE FROM code_edges WHERE snapshot_id = %(snapshot)s AND generation <> %(generation)s),
     old_names AS (DELETE FROM code_names WHERE snapshot_id = %(snapshot)s AND generation <> %(generation)s)
INSERT INTO code_graphs (snapshot_id, generation, analyser, items, programs)
SELECT s.id, %(generation)s, %(analyser)s, ranges.items, coalesce(ranges.programs, '{}')
FROM snapshots s, (
    SELECT range_agg(int4range(id, id + 1)) AS items,
           range_agg(int4range(id, id + 1)) FILTER (WHERE source_key IN (SELECT unnest(%(programs)b::text[]))) AS programs
    FROM items WHERE snapshot_id = %(snapshot)s
) ranges
WHERE s.id = %(snapshot)s
ON CONFLICT (snapshot_id) DO UPDATE
SET generation = excluded.generation, analyser = excluded.analyser, items = excluded.items, programs = excluded.programs,
    damaged = false, verified_at = NULL;

-- name: edges
SELECT start, via, line, target, relation, external FROM code_edges WHERE snapshot_id = %s;

-- name: names
SELECT fact, provided, name FROM code_names WHERE snapshot_id = %s;

-- name: verified
UPDATE code_graphs SET damaged = %(edges)s OR (%(names)s AND analyser = %(analyser)s), verified_at = now()
WHERE snapshot_id = %(snapshot)s;
