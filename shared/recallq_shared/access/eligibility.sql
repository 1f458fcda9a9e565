-- name: unexpired
NOT coalesce({source} IN (SELECT s.id FROM sources s WHERE s.expires_at <= %(now)s AND s.brain_id + 0 = %(brain)s), false);

-- name: in_scope_now
coalesce((
    SELECT {in_scope} FROM versions present
    WHERE present.source_id = {source} AND present.from_epoch IS NOT NULL ORDER BY present.version DESC LIMIT 1
), true);

-- name: revision
-- The latest revision, up to the read point, of those that the claim item `i` was indexed for.
SELECT * FROM claim_revisions
WHERE claim_id = i.claim_id AND item_id = i.id AND from_epoch <= %(epoch)s ORDER BY revision DESC LIMIT 1;

-- name: supports
-- The supports `p` of a revision, each with the state `g` that its source had at the read point.
FROM supports p, LATERAL (
    SELECT * FROM sightings WHERE support_id = p.id AND to_epoch > %(epoch)s ORDER BY to_epoch LIMIT 1
) g
WHERE p.claim_id = {revision}.claim_id AND p.base = {revision}.base AND {unexpired};

-- name: every_support
coalesce((SELECT bool_and(coalesce({passes}, false)) {supports}), false);

-- name: in_force
-- The newest revision at the read point, of a claim that nobody has set aside.
{revision}.from_epoch <= %(epoch)s AND {revision}.to_epoch > %(epoch)s AND {revision}.lifecycle = 'active'
AND {revision}.review <> 'rejected' AND {revision}.superseded_by IS NULL;

-- name: holds
tstzrange(r.valid_from, r.valid_until) @> %(holds_at)s::timestamptz;

-- name: verified
r.operational = 'verified' AND %(scope_environment)s = ANY(r.environments);

-- name: rivals
-- The claims `rival` that the revision `r` conflicts with, of those that the caller may see.
FROM claims own, LATERAL (
    -- The index passes over the claims of other users, and over multi-valued ones if this one is too.
    SELECT * FROM claims
    WHERE topic = own.topic AND brain_id + 0 = own.brain_id AND multi_valued = ANY(ARRAY[false, NOT own.multi_valued])
      AND own.scope ? 'user_id' AND coalesce(scope ->> 'user_id', '') = ANY(ARRAY['', own.scope ->> 'user_id'])
    UNION ALL
    SELECT * FROM claims
    WHERE topic = own.topic AND brain_id + 0 = own.brain_id AND multi_valued = ANY(ARRAY[false, NOT own.multi_valued])
      AND NOT own.scope ? 'user_id'
    OFFSET 0
) rival, LATERAL (
    SELECT * FROM claim_revisions WHERE claim_id = rival.id AND from_epoch <= %(epoch)s ORDER BY revision DESC LIMIT 1
) other
WHERE own.id = r.claim_id AND {own_in_force} AND {other_in_force} AND other.value_digest <> r.value_digest
  AND tstzrange(other.valid_from, other.valid_until) && tstzrange(r.valid_from, r.valid_until)
  AND rival.id <> own.id AND scopes_overlap(own.scope, rival.scope) AND {in_scope} AND {supported};

-- name: freshness
CASE WHEN r.superseded_by IS NOT NULL OR r.to_epoch <= %(epoch)s THEN 'superseded'
     WHEN {intact} THEN 'current' ELSE 'needs_verification' END;

-- name: not_withheld
-- The item `i` is not evidence of a rejected claim. Only claims in the caller's scope count.
i.id NOT IN (
    SELECT cited.item_id
    FROM claim_revisions r,
         LATERAL (SELECT FROM claims c WHERE c.id = r.claim_id AND {in_scope} OFFSET 0) c,
         LATERAL (SELECT id, extent FROM supports WHERE claim_id = r.claim_id AND base = r.base OFFSET 0) p,
         LATERAL (SELECT item_id FROM cited_items WHERE support_id = p.id OFFSET 0) cited
    WHERE r.brain_id = %(brain)s AND r.withholds IS NOT NULL AND r.from_epoch <= %(epoch)s AND r.to_epoch > %(epoch)s
      AND (r.withholds = 'all' OR p.extent <> 'source')
);

-- name: by_kind
CASE WHEN i.kind = 'claim' THEN coalesce((SELECT {claim} FROM ({revision}) r), false) ELSE {evidence} END;
