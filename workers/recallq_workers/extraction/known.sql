-- name: of_user
SELECT claim_id FROM items WHERE scope ->> 'user_id' = %(scope_user_id)s AND brain_id = %(brain)s AND claim_id IS NOT NULL;

-- name: of_conversation
SELECT claim_id FROM supports WHERE source_id = %(source)s;

-- name: on_topic
SELECT id FROM claims WHERE topic = %(topic)s
UNION SELECT id FROM claims WHERE brain_id = %(brain)s AND key = ANY(%(keys)s::text[]);

-- name: known
-- With no user in the scope, "the user" of two conversations may be two people, so each has only its own claims.
SELECT c.key, c.subject, c.predicate, r.value, c.multi_valued, r.valid_from, r.valid_until,
       c.scope ->> 'session_id' AS session_id, coalesce(
    (SELECT min(written_at) FROM claim_revisions WHERE claim_id = c.id AND value_digest = r.value_digest HAVING min(revision) > 1),
    (SELECT max((attribution ->> 'occurred_at')::timestamptz) FROM supports WHERE claim_id = c.id AND base = r.base),
    (SELECT written_at FROM claim_revisions WHERE claim_id = c.id ORDER BY revision LIMIT 1)
) AS said_at
FROM (SELECT DISTINCT id FROM ({candidates}) found (id)) candidate,
     LATERAL (SELECT * FROM claims WHERE id = candidate.id OFFSET 0) c,
     LATERAL (SELECT * FROM claim_revisions WHERE claim_id = c.id ORDER BY revision DESC LIMIT 1) r
WHERE c.brain_id = %(brain)s AND c.scope - 'session_id' = %(owner)s AND (c.scope ? 'user_id' OR c.id IN ({of_conversation}))
  AND r.lifecycle = 'active' AND r.review <> 'rejected' AND r.superseded_by IS NULL AND {supported}
ORDER BY said_at DESC, c.key LIMIT %(limit)s;
