-- name: epoch_at
SELECT epoch, last_item FROM epochs WHERE brain_id = %s AND at <= %s AND epoch + 0 <= %s ORDER BY at DESC LIMIT 1;

-- name: operation
SELECT actor, scope FROM operations WHERE brain_id = %s AND id = %s;
