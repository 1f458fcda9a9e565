-- name: find
SELECT c.key, c.subject, c.predicate, c.scope, c.multi_valued, c.replaces, r.*
FROM claims c, LATERAL (SELECT * FROM claim_revisions WHERE claim_id = c.id ORDER BY revision DESC LIMIT 1) r
WHERE c.brain_id = %(brain)s AND c.key = %(key)s AND {in_scope} AND {supported};

-- name: rejected
SELECT FROM claims c, LATERAL (SELECT * FROM claim_revisions WHERE claim_id = c.id ORDER BY revision DESC LIMIT 1) r
WHERE c.topic = %(topic)s AND c.brain_id + 0 = %(brain)s AND r.review = 'rejected' AND r.value_digest = %(value_digest)s
  AND scopes_overlap(c.scope, %(scope)s)
  AND tstzrange(r.valid_from, r.valid_until) && tstzrange(%(valid_from)s::timestamptz, %(valid_until)s::timestamptz);

-- name: replace
UPDATE claim_revisions SET to_epoch = %(epoch)s WHERE claim_id = %(claim_id)s AND revision = %(revision)s - 1;

-- name: add
INSERT INTO claim_revisions (
    claim_id, revision, brain_id, base, item_id, from_epoch, to_epoch, value, value_digest, valid_from, valid_until,
    review, withholds, lifecycle, superseded_by, operational, environments, note, author, standing, written_at
) VALUES (
    %(claim_id)s, %(revision)s, %(brain)s, %(base)s, %(item_id)s, %(epoch)s, %(never)s, %(value)s, %(value_digest)s,
    %(valid_from)s, %(valid_until)s, %(review)s, %(withholds)s, %(lifecycle)s, %(superseded_by)s, %(operational)s,
    %(environments)s, %(note)s, %(author)s, %(standing)s, clock_timestamp()
);

-- name: user_of
SELECT scope ->> 'user_id' FROM claims WHERE id = %s;
