-- name: key
SELECT erasure_key FROM brains WHERE id = %s;

-- name: sources
SELECT id, key, chat_of(key), (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest)
FROM sources s WHERE id = ANY(%s::bigint[]);

-- name: texts
SELECT source_id, text_digest, NULL, NULL, NULL::timestamptz FROM versions
WHERE source_id = ANY(%(sources)s::bigint[]) AND text IS NOT NULL AND %(message)s::text IS NULL
UNION ALL
SELECT source_id, NULL, id, text, occurred_at FROM messages
WHERE source_id = ANY(%(sources)s::bigint[]) AND coalesce(id = %(message)s, true);

-- name: has_any
SELECT FROM erasures
WHERE subject = ANY(%s::text[]) AND brain_id + 0 = %s AND coalesce(scope ->> 'user_id' = %s, true) LIMIT 1;

-- name: add
INSERT INTO erasures (at, kind, brain_id, family, subject, part, content, scope)
SELECT at, kind, brain_id, family, subject, coalesce(part, ''), content, scope
FROM json_populate_recordset(NULL::erasures, %s)
ON CONFLICT DO NOTHING RETURNING id;

-- name: page
SELECT * FROM erasures WHERE id > %s ORDER BY id LIMIT %s;
