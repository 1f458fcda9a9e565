-- name: versions
SELECT v.* FROM unnest(%s::bigint[], %s::integer[]) AS wanted (source_id, version),
LATERAL (SELECT * FROM versions WHERE source_id = wanted.source_id AND version = wanted.version OFFSET 0) v;

-- name: turns
SELECT source_id, base, position, version, id, speaker, text, occurred_at, trusted, role, tools_from, metadata
FROM messages
WHERE source_id = %(source)s AND base = %(base)s AND position < %(count)s
  AND position >= coalesce((SELECT messages FROM versions WHERE source_id = %(source)s AND version = %(after)s), 0)
ORDER BY position;

-- name: next_position
SELECT coalesce(max(position) + 1, 0) FROM items WHERE source_id = %s AND to_epoch = %s;

-- name: current
SELECT i.id, i.position, i.signature, i.span,
       CASE WHEN i.version < v.version AND v.shifts IS NOT NULL THEN shifted(i.span, i.position, v.shifts) ELSE i.span END
FROM versions v, items i
WHERE v.source_id = %(source)s AND v.version = %(visible)s AND i.source_id = %(source)s AND i.to_epoch = %(never)s
ORDER BY i.position;

-- name: shift
UPDATE versions SET shifts = %s::integer[] WHERE source_id = %s AND version = %s;

-- name: lock
SELECT id, settled, erasures FROM sources
WHERE id = ANY(%s::bigint[]) AND key IS NOT NULL
ORDER BY key FOR NO KEY UPDATE;

-- name: settle
WITH published AS (
    UPDATE versions v SET from_epoch = %(epoch)s
    FROM unnest(%(ids)s::bigint[], %(numbers)s::integer[]) AS due (source_id, version)
    WHERE v.source_id = due.source_id AND v.version = due.version
)
UPDATE sources s SET settled = due.version, visible = due.version
FROM unnest(%(ids)s::bigint[], %(numbers)s::integer[]) AS due (source_id, version)
WHERE s.id = due.source_id;

-- name: adopt_drafts
-- Release 0.1 kept the vectors of a half-embedded source apart. They were paid for, so its unfinished writes use them.
WITH drafts AS (DELETE FROM draft_vectors WHERE source_id = ANY(%(ids)s::bigint[]) RETURNING *)
INSERT INTO vectors (space_id, digest, embedding)
SELECT space_id, digest, embedding FROM drafts d
WHERE space_id = %(space)s AND EXISTS (SELECT FROM items WHERE digest = d.digest AND brain_id + 0 = %(brain)s OFFSET 0)
ORDER BY digest ON CONFLICT DO NOTHING;
