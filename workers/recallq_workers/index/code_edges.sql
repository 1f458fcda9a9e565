-- name: ranges
SELECT range_agg(items), range_agg(programs) FROM code_graphs WHERE snapshot_id = ANY(%(snapshots)s::bigint[]);

-- name: outgoing
SELECT f.place, e.* FROM unnest(%(facts)s::integer[]) WITH ORDINALITY AS f (id, place), LATERAL (
    SELECT e.relation, far.fact AS shown, far.fact, e.line, e.external
    FROM code_edges e, LATERAL (
        SELECT e.target AS fact WHERE e.target IS NOT NULL
        UNION ALL
        SELECT n.fact FROM code_names n
        WHERE n.snapshot_id = ANY(%(snapshots)s::bigint[]) AND n.name = e.external AND n.provided
          AND n.snapshot_id <> e.snapshot_id
        OFFSET 0
    ) far
    WHERE e.snapshot_id = ANY(%(snapshots)s::bigint[]) AND e.start = f.id
      AND coalesce(e.relation = ANY(%(relations)s::text[]), true)
    LIMIT %(each)s
) e
LIMIT %(limit)s;

-- name: incoming
SELECT f.place, e.* FROM unnest(%(facts)s::integer[]) WITH ORDINALITY AS f (id, place), LATERAL (
    SELECT relation, via, start, line, external FROM (
        SELECT e.* FROM code_names n, LATERAL (
            SELECT * FROM code_edges
            WHERE snapshot_id = ANY(%(snapshots)s::bigint[]) AND external = n.name AND snapshot_id <> n.snapshot_id
            OFFSET 0
        ) e
        WHERE n.snapshot_id = ANY(%(snapshots)s::bigint[]) AND n.fact = f.id AND n.provided
        UNION ALL
        SELECT * FROM code_edges WHERE snapshot_id = ANY(%(snapshots)s::bigint[]) AND target = f.id
    ) e
    WHERE coalesce(relation = ANY(%(relations)s::text[]), true)
    LIMIT %(each)s
) e
LIMIT %(limit)s;

-- name: keys
SELECT f.place, n.name FROM unnest(%(facts)s::integer[]) WITH ORDINALITY AS f (id, place), LATERAL (
    SELECT name FROM code_names WHERE snapshot_id = ANY(%(snapshots)s::bigint[]) AND fact = f.id AND NOT provided OFFSET 0
) n
ORDER BY f.place, n.name;

-- name: named
SELECT wanted.key, n.fact FROM unnest(%(keys)b::text[]) AS wanted (key), LATERAL (
    SELECT fact FROM code_names WHERE snapshot_id = ANY(%(snapshots)s::bigint[]) AND name = wanted.key AND NOT provided
    LIMIT %(limit)s
) n;

-- name: busiest
SELECT e.target FROM unnest(%(snapshots)s::bigint[]) AS s (id), LATERAL (
    SELECT target FROM code_edges WHERE snapshot_id = s.id AND target IS NOT NULL
    LIMIT 10000 / cardinality(%(snapshots)s::bigint[])
) e
GROUP BY e.target ORDER BY count(*) DESC, e.target LIMIT %(limit)s;

-- name: unresolved
SELECT coalesce(sum((coverage ->> 'unresolved')::numeric), 0) FROM snapshots WHERE id = ANY(%(snapshots)s::bigint[]);
