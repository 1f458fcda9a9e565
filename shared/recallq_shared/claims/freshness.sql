-- name: of_sources
SELECT p.id, p.claim_id, p.extent, p.source_id, p.version, p.message_id, p.span, p.digest,
       (SELECT visible FROM sources WHERE id = p.source_id), g.intact, g.scope, g.collection, g.metadata
FROM supports p, LATERAL (SELECT * FROM sightings WHERE support_id = p.id AND to_epoch = %(never)s OFFSET 0) g
WHERE p.source_id = ANY(%(owners)s::bigint[])
ORDER BY p.source_id, p.version;

-- name: of_repository
SELECT p.id, p.claim_id, p.fact, p.digest, g.intact, g.scope, g.collection, g.metadata
FROM supports p, LATERAL (SELECT * FROM sightings WHERE support_id = p.id AND to_epoch = %(never)s OFFSET 0) g
WHERE p.snapshot_id = ANY(ARRAY(SELECT id FROM snapshots WHERE brain_id = %(brain)s AND repository = %(owners)s))
ORDER BY p.fact;

-- name: cite
INSERT INTO cited_items (support_id, item_id, brain_id) SELECT %(support)s, unnest(%(items)b::integer[]), %(brain)s
ON CONFLICT DO NOTHING;

-- name: end
UPDATE sightings SET to_epoch = %(epoch)s WHERE support_id = %(support)s AND to_epoch = %(never)s;

-- name: begin
INSERT INTO sightings (support_id, from_epoch, to_epoch, intact, scope, collection, metadata)
VALUES (%(support)s, %(epoch)s, %(never)s, %(intact)s, %(scope)s, %(collection)s, %(metadata)s);
