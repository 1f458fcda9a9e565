-- name: contents
-- `earlier` is the version in recall, if this one only appends to it.
SELECT {columns},
       (SELECT coalesce(json_agg(m ORDER BY m.position), '[]')::text FROM messages m
        WHERE m.source_id = v.source_id AND m.base = v.base
          AND m.position >= coalesce(earlier.messages, 0) AND m.position < v.messages) AS turns,
       CASE WHEN earlier.messages IS NOT NULL THEN coalesce((
           SELECT position + 1 FROM items WHERE source_id = v.source_id AND to_epoch = 9223372036854775807
           ORDER BY position DESC LIMIT 1
       ), 0) END AS next_position
FROM json_to_recordset(%(dues)s) AS due (source_id bigint, version integer, visible integer)
CROSS JOIN LATERAL (SELECT * FROM versions WHERE source_id = due.source_id AND version = due.version OFFSET 0) v
LEFT JOIN LATERAL (
    SELECT messages FROM versions
    WHERE source_id = due.source_id AND version = due.visible AND due.visible >= v.base AND NOT %(whole)s OFFSET 0
) earlier ON true;

-- name: current
SELECT i.id, i.position, i.signature, i.span,
       CASE WHEN i.version < v.version AND v.shifts IS NOT NULL THEN shifted(i.span, i.position, v.shifts) ELSE i.span END
FROM versions v, items i
WHERE v.source_id = %(source)s AND v.version = %(visible)s AND i.source_id = %(source)s AND i.to_epoch = %(never)s
ORDER BY i.position;

-- name: moved
-- The items, old ones too, of each source whose new version has another scope than the last. They obey the new scope.
SELECT i.id
FROM json_to_recordset(%s) AS due (source_id bigint, version integer),
     LATERAL (SELECT id FROM items WHERE source_id = due.source_id OFFSET 0) i
WHERE (SELECT scope FROM versions WHERE source_id = due.source_id AND version = due.version) <> (
    SELECT scope FROM versions WHERE source_id = due.source_id AND version < due.version AND from_epoch IS NOT NULL
    ORDER BY version DESC LIMIT 1
);

-- name: shift
UPDATE versions SET shifts = %s::integer[] WHERE source_id = %s AND version = %s;

-- name: lock_unchanged
-- An erasure, a retirement or a later version may have come first. Such a source is left out.
SELECT s.id, due.version
FROM (
    SELECT id, settled, erasures FROM sources
    WHERE id = ANY(ARRAY(SELECT source_id FROM json_to_recordset(%(dues)s) AS due (source_id bigint))) AND key IS NOT NULL
    ORDER BY key FOR NO KEY UPDATE
) s
JOIN json_to_recordset(%(dues)s) AS due (source_id bigint, version integer, settled integer, erasures integer)
  ON (due.source_id, due.settled, due.erasures) = (s.id, s.settled, s.erasures);

-- name: settle
-- Returns how many of the sources were unchanged, and whether the brain extracts claims from messages.
-- Versions are updated only under the brain's lock, so their rows stay where they were found.
WITH unchanged AS ({lock_unchanged}), settled AS (
    UPDATE sources s SET settled = u.version, visible = u.version FROM unchanged u
    WHERE s.id = ANY(ARRAY(SELECT id FROM unchanged)) AND s.id = u.id
    RETURNING s.id
), published AS (
    UPDATE versions SET from_epoch = %(epoch)s WHERE ctid = ANY(ARRAY(
        SELECT (SELECT ctid FROM versions WHERE source_id = u.id AND version = u.version) FROM unchanged u
    ))
)
SELECT count(*), EXISTS (SELECT FROM extraction WHERE brain_id = %(brain)s AND model IS NOT NULL) FROM settled;
