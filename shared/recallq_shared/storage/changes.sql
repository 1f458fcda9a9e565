-- name: lock
SELECT FROM brains WHERE id = %s FOR NO KEY UPDATE;

-- name: close
UPDATE items SET to_epoch = %(epoch)s
WHERE brain_id = %(brain)s AND id = ANY(%(ids)b::integer[]) AND to_epoch > %(epoch)s;

-- name: raise_epoch
WITH logged AS (
    INSERT INTO epochs (brain_id, epoch, last_item, touched)
    VALUES (%(brain)s, %(epoch)s, %(last_item)s, %(touched)b::integer[])
)
UPDATE brains
SET epoch = %(epoch)s, last_item = %(last_item)s,
    erased_epoch = CASE WHEN %(erases)s THEN %(epoch)s ELSE erased_epoch END
WHERE id = %(brain)s;
