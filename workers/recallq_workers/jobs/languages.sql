-- name: due
-- An upgrade comes first: a rebuild for a language would make the brain look upgraded, and leave out its code graphs.
SELECT id FROM brains WHERE survey_due AND name IS NOT NULL AND analyser >= %s ORDER BY random() LIMIT %s;

-- name: sample
-- One current item from each stretch of IDs. The search starts at a scattered place, since writers may take turns.
SELECT left(i.text, %(chars)s)
FROM generate_series(1, %(last)s::integer, %(stride)s::integer) first, LATERAL (
    SELECT text FROM items
    WHERE brain_id = %(brain)s AND id >= first + (hashint4(first) & 2147483647) %% %(stride)s AND id < first + %(stride)s
      AND to_epoch = %(never)s AND from_epoch <> %(never)s AND kind <> 'code'
    ORDER BY id LIMIT 1
) i;

-- name: lock_and_put_off
-- A brain that is locked stays due.
UPDATE brains SET survey_at = %(next)s
WHERE id = (SELECT id FROM brains WHERE id = %(brain)s AND survey_due AND name IS NOT NULL FOR NO KEY UPDATE SKIP LOCKED);
