-- name: source
SELECT i.id FROM items i
WHERE i.source_id = (SELECT id FROM sources WHERE brain_id = %(brain)s AND key = %(name)s) AND {eligible}
ORDER BY i.to_epoch DESC LIMIT 1;

-- name: fragment
-- Finds an item of any kind, by the ID that it has in a context.
SELECT i.id FROM items i WHERE i.key = %(name)s AND {eligible} LIMIT %(limit)s;

-- name: claim
SELECT i.id FROM items i WHERE i.kind = 'claim' AND %(name)s IN (i.key, i.source_key) AND {eligible}
ORDER BY i.from_epoch DESC LIMIT 1;

-- name: code
SELECT i.id FROM items i
WHERE i.snapshot_id = ANY(%(snapshots)s::bigint[]) AND i.position = 0 AND {eligible}
  AND %(name)s IN (i.title, concat(i.source_key, '#' || i.title), concat(i.attribution ->> 'path', '#' || i.title))
ORDER BY i.source_key, i.title LIMIT %(limit)s;

-- name: newest
SELECT i.id FROM items i WHERE i.kind <> 'code' AND i.position = 0 AND {eligible} ORDER BY i.id DESC LIMIT %(limit)s;

-- name: first_files
SELECT i.id FROM items i
WHERE i.snapshot_id = ANY(%(snapshots)s::bigint[]) AND i.position = 0 AND {eligible} LIMIT %(limit)s;
