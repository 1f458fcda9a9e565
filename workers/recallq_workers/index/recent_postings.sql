-- name: descriptions
SELECT item_id, body FROM descriptions
WHERE brain_id = %(brain)s AND generation = %(generation)s AND item_id > %(after)s AND item_id <= %(upto)s
ORDER BY item_id;
