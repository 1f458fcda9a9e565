-- name: marked
SELECT i.id, m.mark
FROM profile_marks m, LATERAL (
    SELECT id FROM items WHERE source_id = m.source_id AND coalesce(message_id, '') = m.message_id OFFSET 0
) i
WHERE m.user_id = %(user)s AND m.brain_id = %(brain)s;
