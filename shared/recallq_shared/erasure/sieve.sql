-- name: logged
SELECT subject, part, content, scope FROM erasures WHERE subject = ANY(%(subjects)b::text[]) AND brain_id + 0 = %(brain)s
UNION
SELECT subject, part, content, scope FROM erasures WHERE content = ANY(%(contents)b::text[]) AND brain_id + 0 = %(brain)s;

-- name: stored
SELECT key, id FROM sources WHERE brain_id = %s AND key = ANY(%s::text[]);

-- name: erased_since
SELECT FROM brains WHERE id = %s AND erased_on_request > %s;

-- name: logged_since
SELECT FROM erasures
WHERE subject = ANY(%(subjects)b::text[]) AND brain_id + 0 = %(brain)s
  AND at > (SELECT stamp FROM epoch_stamps WHERE brain_id = %(brain)s AND epoch = %(epoch)s)
LIMIT 1;

-- name: recount
UPDATE jobs SET total = %s WHERE id = %s;

-- name: chats
SELECT key, chat_of(key) FROM unnest(%s::text[]) key WHERE chat_of(key) IS NOT NULL;
