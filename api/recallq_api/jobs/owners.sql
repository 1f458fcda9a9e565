-- name: viewer
SELECT caller.id, caller.role, caller.scope, b.epoch,
       (SELECT stamp FROM epoch_stamps WHERE brain_id = b.id AND epoch = b.epoch), b.erased_epoch
FROM ({caller}) caller LEFT JOIN brains b ON b.id = %(brain)s::bigint AND b.name IS NOT NULL
WHERE require_protocol();
