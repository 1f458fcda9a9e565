-- name: epoch_at
SELECT epoch, last_item FROM epochs WHERE brain_id = %s AND at <= %s AND epoch + 0 <= %s ORDER BY at DESC LIMIT 1;

-- name: operation
SELECT actor, scope FROM operations WHERE brain_id = %s AND id = %s;

-- name: in_prompt
SELECT ARRAY(
    SELECT id FROM items
    WHERE source_id = s.id AND from_epoch <= %(epoch)s AND to_epoch > %(epoch)s AND message_id = ANY(ARRAY(
        SELECT id FROM messages WHERE source_id = s.id AND base = v.base AND position >= v.messages - %(messages)s
    ))
    ORDER BY id
)
FROM sources s, LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
WHERE s.brain_id = %(brain)s AND s.key = %(source_id)s AND {in_scope};
