-- name: source
SELECT v.scope, v.text IS NOT NULL,
       EXISTS (SELECT FROM messages WHERE source_id = s.id AND id = %(message)s AND base = v.base)
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
WHERE s.id = %(source)s;

-- name: mark
INSERT INTO profile_marks (brain_id, user_id, source_id, message_id, mark)
VALUES (%(brain)s, %(user)s, %(source)s, %(message)s, %(mark)s)
ON CONFLICT (source_id, message_id) DO UPDATE SET mark = excluded.mark;

-- name: unmark
DELETE FROM profile_marks WHERE source_id = %(source)s AND message_id = %(message)s;

-- name: marked
SELECT * FROM (
    SELECT s.key AS source_id, nullif(m.message_id, '') AS message_id, m.mark,
           left(coalesce(v.text, (
               SELECT text FROM messages WHERE source_id = s.id AND id = m.message_id AND base = v.base
           )), 500) AS text,
           md5(json_build_array(s.key, m.message_id)::text) AS place
    FROM profile_marks m,
         LATERAL (SELECT * FROM sources WHERE id = m.source_id OFFSET 0) s,
         LATERAL (SELECT * FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v
    WHERE m.user_id = %(user)s AND m.brain_id = %(brain)s
      AND s.key IS NOT NULL AND coalesce(s.expires_at > now(), true) AND {own}
) marked
WHERE text IS NOT NULL AND place > %(after)s
ORDER BY place LIMIT %(limit)s;
