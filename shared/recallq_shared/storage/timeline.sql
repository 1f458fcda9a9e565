-- name: stamps
SELECT epoch, stamp FROM epoch_stamps WHERE brain_id = %s AND epoch = ANY(%s::bigint[]);
