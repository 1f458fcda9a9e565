-- name: gaps
-- Each text is unpacked once, and only as far as its last gap: a count of characters covers as many bytes or more.
WITH wanted AS (
    SELECT g.*, i.source_id, i.message_id
    FROM unnest(%(item)s::integer[], %(version)s::integer[], %(start)s::integer[], %(end)s::integer[])
        AS g (item, version, first_byte, end_byte)
    JOIN items i ON i.brain_id = %(brain)s AND i.id = g.item
), texts AS MATERIALIZED (
    SELECT w.*, convert_to(coalesce(substr(v.text, 1, w.length), substr(m.text, 1, w.length)), 'UTF8') AS data
    FROM (SELECT source_id, version, message_id, max(end_byte) AS length FROM wanted GROUP BY 1, 2, 3) w
    JOIN versions v USING (source_id, version)
    LEFT JOIN messages m ON m.source_id = w.source_id AND m.id = w.message_id AND m.base = v.base
)
SELECT w.item, substr(t.data, w.first_byte + 1, w.end_byte - w.first_byte)
FROM wanted w JOIN texts t
    ON (t.source_id, t.version) = (w.source_id, w.version) AND t.message_id IS NOT DISTINCT FROM w.message_id
WHERE t.data IS NOT NULL;
