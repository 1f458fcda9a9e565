-- name: append
INSERT INTO postings (brain_id, generation, block, term, entries)
SELECT %(brain)s, %(generation)s, %(block)s, key, decode(value, 'base64') FROM json_each_text(%(postings)s)
ON CONFLICT (brain_id, generation, term, block) DO UPDATE SET entries = postings.entries || excluded.entries;

-- name: take
DELETE FROM postings
WHERE brain_id = %s AND generation = %s AND block = %s AND term = ANY(%b::text[])
RETURNING term, entries;
