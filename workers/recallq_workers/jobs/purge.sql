-- name: brain
SELECT name IS NOT NULL, erased_epoch FROM brains WHERE id = %s;

-- name: erased_sources
SELECT id FROM sources WHERE expires_at = '-infinity' AND brain_id + 0 = %(brain)s LIMIT %(sources)s;

-- name: erased_items
SELECT id FROM items WHERE brain_id = %(brain)s AND from_epoch = 9223372036854775807
UNION ALL
SELECT id FROM items WHERE source_id = ANY(%(ids)s::bigint[])
LIMIT %(items)s;

-- name: delete_descriptions
-- A rebuild keeps a second generation beside the one that serves.
DELETE FROM descriptions
WHERE brain_id = %(brain)s AND item_id = ANY(%(ids)b::integer[]) AND generation = ANY(ARRAY(SELECT generate_series(
    (SELECT min(generation) FROM descriptions WHERE brain_id = %(brain)s),
    (SELECT max(generation) FROM descriptions WHERE brain_id = %(brain)s)
)))
RETURNING generation, item_id, body;

-- name: delete_items
DELETE FROM items WHERE brain_id = %(brain)s AND id = ANY(%(ids)b::integer[]) RETURNING digest;

-- name: delete_vectors
DELETE FROM vectors
WHERE space_id = ANY(ARRAY(SELECT id FROM spaces WHERE brain_id = %(brain)s)) AND digest = ANY(ARRAY(
    SELECT gone FROM unnest(%(digests)b::bytea[]) gone
    WHERE NOT EXISTS (SELECT FROM items WHERE digest = gone AND brain_id + 0 = %(brain)s OFFSET 0)
));

-- name: delete_citations
DELETE FROM cited_items WHERE item_id = ANY(%(ids)b::integer[]) AND brain_id = %(brain)s;

-- name: delete_sources
DELETE FROM sources WHERE id = ANY(%s::bigint[]);

-- name: touched
SELECT touched FROM epochs WHERE brain_id = %s AND epoch = %s;

-- name: forget_user
-- The digest would confirm a guess at the user's ID.
UPDATE jobs SET payload = payload - 'user' WHERE id = %s;

-- name: forget_claims
UPDATE jobs SET payload = '{}' WHERE brain_id = %s AND kind = 'claim' AND payload <> '{}' AND finished_at IS NOT NULL;

-- name: earlier_claims
SELECT FROM jobs
WHERE brain_id = %s AND kind = 'claim' AND payload <> '{}' AND submitted_at <= (SELECT submitted_at FROM jobs WHERE id = %s);

-- name: spaces
SELECT id FROM spaces WHERE brain_id = %(brain)s;

-- name: delete_some
DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM {table} WHERE {owner} = ANY(%s::bigint[]) LIMIT %s));

-- name: delete_brain
WITH other_jobs AS (
    DELETE FROM jobs WHERE brain_id = %(brain)s AND id <> %(job)s
), turn AS (
    DELETE FROM turns WHERE brain_id = %(brain)s
)
DELETE FROM brains WHERE id = %(brain)s;

-- name: revive
UPDATE jobs SET status = 'queued', finished_at = NULL, error = NULL, attempts = 0, due_at = now(), lease = lease + 1
WHERE kind = 'purge' AND status = 'failed' AND finished_at < now() - interval '30 seconds';

-- name: expiring
SELECT DISTINCT brain_id FROM sources s
WHERE expires_at > '-infinity' AND expires_at <= now() AND (SELECT name FROM brains WHERE id = s.brain_id) IS NOT NULL
LIMIT 100;
