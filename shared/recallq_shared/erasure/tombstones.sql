-- name: on_request
UPDATE brains SET erased_on_request = %s WHERE id = %s;

-- name: tombstone_items
-- With no `to_epoch` or signature to match, no later version of the source can share the row.
UPDATE items SET from_epoch = %(never)s, to_epoch = 0, signature = NULL
WHERE brain_id = %(brain)s AND id = ANY(%(ids)b::integer[])
RETURNING snapshot_id;

-- name: tombstone_sources
UPDATE sources SET key = NULL, user_id = NULL, expires_at = '-infinity', settled = latest, visible = NULL
WHERE id = ANY(%(ids)b::bigint[])
RETURNING (
    SELECT count(*) FROM messages
    WHERE source_id = sources.id AND base = (SELECT base FROM versions WHERE source_id = sources.id AND version = sources.latest)
);

-- name: items_of_sources
SELECT id FROM items WHERE source_id = ANY(%(ids)b::bigint[]);

-- name: items_of_claims
SELECT id FROM items WHERE claim_id = ANY(%(ids)b::bigint[]);

-- name: supports_in_sources
SELECT id FROM supports WHERE source_id = ANY(%(ids)b::bigint[]);

-- name: supports_in_snapshots
SELECT id FROM supports WHERE snapshot_id = ANY(%(snapshots)b::bigint[]);

-- name: claims_of_supports
SELECT DISTINCT claim_id FROM supports WHERE id = ANY(%(ids)b::bigint[]);

-- name: claims_left_exposed
-- Claims that only the erased support hid from other users, who would see them once it is gone.
SELECT DISTINCT p.claim_id FROM supports p
WHERE p.id = ANY(%(ids)b::bigint[]) AND p.scope ? 'user_id'
  AND p.scope -> 'user_id' IS DISTINCT FROM (SELECT scope -> 'user_id' FROM claims WHERE id = p.claim_id);

-- name: delete_claims
DELETE FROM claims WHERE id = ANY(%b::bigint[]);

-- name: delete_supports
DELETE FROM supports WHERE id = ANY(%b::bigint[]);

-- name: delete_unsupported
DELETE FROM claim_revisions r
WHERE claim_id = ANY(%b::bigint[])
  AND NOT EXISTS (SELECT FROM supports p WHERE p.claim_id = r.claim_id AND p.base = r.base OFFSET 0)
RETURNING claim_id, to_epoch;

-- name: items_without_revision
SELECT id FROM items i
WHERE claim_id = ANY(%(ids)b::bigint[])
  AND NOT EXISTS (SELECT FROM claim_revisions r WHERE r.claim_id = i.claim_id AND r.item_id = i.id OFFSET 0);

-- name: affected_by_claims
SELECT r.item_id
FROM (SELECT DISTINCT topic, scope FROM claims WHERE id = ANY(%(ids)b::bigint[])) t,
     LATERAL (
         SELECT id FROM claims WHERE topic = t.topic AND brain_id + 0 = %(brain)s AND scopes_overlap(t.scope, scope) OFFSET 0
     ) c,
     LATERAL (SELECT item_id FROM claim_revisions WHERE claim_id = c.id OFFSET 0) r
UNION
SELECT cited.item_id
FROM (SELECT DISTINCT claim_id, base FROM claim_revisions WHERE claim_id = ANY(%(ids)b::bigint[]) AND review = 'rejected') r,
     LATERAL (SELECT id FROM supports WHERE claim_id = r.claim_id AND base = r.base OFFSET 0) p,
     LATERAL (SELECT item_id FROM cited_items WHERE support_id = p.id OFFSET 0) cited;
