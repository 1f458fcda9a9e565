-- name: with_gaps
SELECT id, key, (SELECT messages FROM versions WHERE source_id = s.id AND version = s.latest)
FROM sources s WHERE brain_id = %s AND key = ANY(%s::text[]) AND erasures > 0;

-- name: held
SELECT m.position, m.text FROM sources s
JOIN versions v ON v.source_id = s.id AND v.version = s.latest JOIN messages m ON m.source_id = s.id AND m.base = v.base
WHERE s.id = %s;

-- name: is_logged
SELECT FROM erasures WHERE subject = %s AND brain_id + 0 = %s AND kind = 'message' LIMIT 1;

-- name: state
SELECT erasure_key, (SELECT at FROM epochs WHERE brain_id = b.id AND epoch = %s) FROM brains b WHERE id = %s;

-- name: original
SELECT id FROM brains b
WHERE erasure_key = %(key)s AND (id = %(own)s) = %(elsewhere)s AND name IS NOT NULL AND erased_epoch > %(epoch)s
  AND EXISTS (SELECT FROM epochs WHERE brain_id = b.id AND epoch = %(epoch)s AND at = %(stamp)s)
ORDER BY id LIMIT 1;

-- name: sources
-- One that has expired is not erased on request, and may be sent again.
SELECT id, key FROM sources WHERE brain_id = %s AND key IS NOT NULL AND coalesce(expires_at > now(), true);

-- name: positions
SELECT s.key, m.base, array_agg(m.position) FROM sources s JOIN messages m ON m.source_id = s.id
WHERE s.brain_id = %s AND s.key IS NOT NULL AND s.erasures > 0 GROUP BY s.key, m.base;

-- name: in_gaps
SELECT s.id, m.id FROM sources s JOIN messages m ON m.source_id = s.id
WHERE s.brain_id = %s AND s.key = %s AND m.base = %s AND m.position <> ALL(%s::integer[]);

-- name: claims
SELECT id, key FROM claims WHERE brain_id = %s;

-- name: snapshots
SELECT id, key, repository FROM snapshots WHERE brain_id = %s;
