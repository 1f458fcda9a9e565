-- name: newest
-- The scope's own items go before those that it shares: by the first of the named dimensions that an item has.
-- System prompts and tool traffic go after what people said.
SELECT i.id FROM items i
WHERE {eligible}
ORDER BY (SELECT min(place) FROM unnest(%(named)s::text[]) WITH ORDINALITY n (name, place) WHERE i.scope ? n.name),
         i.kind = 'claim' DESC, coalesce(i.speaker IN ('system', 'developer', 'tool', 'function'), false),
         coalesce(i.occurred_at, i.created_at) DESC, i.source_key, i.position DESC
LIMIT %(limit)s;

-- name: source
SELECT i.id FROM items i
WHERE i.source_id = (SELECT id FROM sources WHERE brain_id = %(brain)s AND key = %(key)s) AND {eligible}
ORDER BY i.to_epoch DESC, i.position;

-- name: claim
SELECT i.id FROM items i
WHERE i.kind = 'claim' AND i.source_key = %(key)s AND {eligible}
ORDER BY i.from_epoch DESC;

-- name: code
SELECT i.id FROM items i
WHERE i.snapshot_id = ANY(%(snapshots)s::bigint[]) AND {eligible}
  AND %(key)s IN (i.key, i.source_key, i.title, i.source_key || '#' || i.title, i.attribution ->> 'path',
                  (i.attribution ->> 'path') || '#' || i.title)
ORDER BY i.source_key, i.span[1], i.key;
