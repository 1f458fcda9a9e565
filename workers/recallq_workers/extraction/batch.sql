-- name: messages
-- A conversation that is sent again whole has new rows for its old messages. Those that were read are not new.
SELECT m.position, m.id, m.speaker, m.role, coalesce(m.occurred_at, v.occurred_at) AS occurred_at,
       CASE WHEN m.tools_from IS NULL THEN m.text
            ELSE convert_from(substring(convert_to(m.text, 'UTF8') FOR m.tools_from), 'UTF8') END AS text,
       m.position >= %(next)s AND NOT EXISTS (
           SELECT FROM messages WHERE source_id = m.source_id AND id = m.id AND extracted AND text = m.text
       ) AS is_new
FROM messages m JOIN versions v ON v.source_id = m.source_id AND v.version = %(version)s
WHERE m.source_id = %(source)s AND m.base = %(base)s AND m.position >= %(first)s AND m.position < %(end)s
ORDER BY m.position;
