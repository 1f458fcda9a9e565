-- Sources as they stand once indexed, but with no fragments: the list reads only these two tables.
WITH made AS (
    INSERT INTO sources (brain_id, key, named, latest, settled, visible)
    SELECT b.id, 'notes/' || lpad(n::text, 7, '0') || '.md', true, 1, 1, 1
    FROM brains b, generate_series(1, %(sources)s) n WHERE b.name = %(brain)s
    RETURNING id, key
)
INSERT INTO versions (source_id, version, base, from_epoch, digest, text_digest, text, messages, size, title,
                      collection, metadata, scope, aliases, relations, locations, trusted)
SELECT id, 1, 1, 0, sha256(key::bytea), sha256(key::bytea), repeat('word ', 100), 0, 500, 'About ' || key,
       CASE WHEN key LIKE '%%0000.md' THEN 'rare' ELSE 'notes' END, '{}', '{}', '{}', '[]', '[]', false
FROM made
