-- name: begin
-- One job builds at a time. After one that failed or was cancelled, the next starts afresh under a new number.
INSERT INTO rebuilds AS r (brain_id, job_id, generation, language, last_item)
VALUES (%(brain)s, %(job)s, %(serving)s + 1, %(language)s, 0)
ON CONFLICT (brain_id) DO UPDATE
SET job_id = excluded.job_id, generation = greatest(r.generation + 1, excluded.generation), language = excluded.language,
    last_item = 0
WHERE r.job_id <> excluded.job_id AND NOT EXISTS (SELECT FROM jobs WHERE id = r.job_id AND finished_at IS NULL);

-- name: building
SELECT job_id, generation, language, last_item FROM rebuilds WHERE brain_id = %(brain)s;

-- name: items
SELECT id, {columns} FROM items i
WHERE brain_id = %(brain)s AND id > %(after)s AND id <= %(upto)s AND from_epoch <> %(never)s;

-- name: advance
UPDATE rebuilds SET last_item = %(upto)s
WHERE brain_id = %(brain)s AND generation = %(generation)s AND last_item = %(after)s
  AND EXISTS (SELECT FROM jobs WHERE id = %(job)s AND finished_at IS NULL);

-- name: unerased
SELECT id FROM items WHERE brain_id = %(brain)s AND id > %(after)s AND id <= %(upto)s AND from_epoch <> %(never)s
ORDER BY id;

-- name: describe
INSERT INTO descriptions (brain_id, generation, item_id, body) SELECT %s, %s, * FROM unnest(%b::integer[], %b::bytea[]);

-- name: swap
UPDATE brains b
SET generation = r.generation, language = r.language, analyser = %(analyser)s, damaged = false, verified_at = NULL
FROM rebuilds r WHERE b.id = %(brain)s AND r.brain_id = b.id;

-- name: drop
DELETE FROM {table} WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM {table} WHERE brain_id = %(brain)s AND generation < %(below)s LIMIT 20000 FOR UPDATE SKIP LOCKED
));

-- name: descriptions
SELECT i.id, i.from_epoch = %(never)s,
       (SELECT body FROM descriptions WHERE brain_id = i.brain_id AND generation = %(generation)s AND item_id = i.id)
FROM items i
WHERE i.brain_id = %(brain)s AND i.id >= %(block)s::integer * %(size)s AND i.id < (%(block)s::integer + 1) * %(size)s
ORDER BY i.id;

-- name: postings
SELECT term, (
    SELECT entries FROM postings p
    WHERE p.brain_id = %(brain)s AND p.generation = %(generation)s AND p.term = wanted.term AND p.block = %(block)s
)
FROM unnest(%(terms)b::text[]) AS wanted (term);

-- name: verified
UPDATE brains SET damaged = %s, verified_at = now() WHERE id = %s AND generation = %s;
