-- name: taken
SELECT FROM claims WHERE brain_id = %s AND key = %s;

-- name: cited_at
SELECT max((attribution ->> 'occurred_at')::timestamptz) FROM supports WHERE claim_id = %s AND base = %s;

-- name: create
INSERT INTO claims (brain_id, key, subject, predicate, topic, scope, multi_valued, replaces)
VALUES (%s, %s, %s, %s, %s, %s, %s, %s) RETURNING id;

-- name: has_claims
UPDATE brains SET has_claims = true WHERE id = %s AND NOT has_claims;
