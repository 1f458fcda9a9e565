-- name: delete_message
WITH deleted AS (
    DELETE FROM messages WHERE source_id = %(source)s AND id = %(message)s RETURNING base, version, octet_length(text) AS size
), unmarked AS (
    DELETE FROM profile_marks WHERE source_id = %(source)s AND message_id = %(message)s
), counted AS (
    UPDATE sources SET erasures = erasures + 1 WHERE id = %(source)s
)
UPDATE versions v SET digest = %(salt)s, text_digest = %(salt)s, size = v.size - d.size
FROM deleted d WHERE v.source_id = %(source)s AND v.base = d.base AND v.version >= d.version;

-- name: unlink_items
-- The last entry of an item's `lineage` is a prefix of its version's `text_digest`, so it must change too.
UPDATE items i SET lineage[cardinality(lineage)] = left(encode(%(salt)s::bytea, 'hex'), 16)
WHERE source_id = %(source)s AND lineage <> '{}'
  AND coalesce((SELECT text_digest FROM versions WHERE source_id = i.source_id AND version = i.version) = %(salt)s, true);

-- name: items_of_message
SELECT id FROM items WHERE source_id = %(source)s AND message_id = %(message)s;

-- name: supports_in_message
-- The supports that cite the message, and those that cite a whole conversation of which nothing is left.
SELECT p.id FROM supports p, LATERAL (SELECT * FROM versions WHERE source_id = p.source_id AND version = p.version OFFSET 0) v
WHERE p.source_id = %(source)s AND (
    p.message_id = %(message)s OR (
        v.text IS NULL
        AND NOT EXISTS (SELECT FROM messages m WHERE m.source_id = v.source_id AND m.base = v.base AND m.position < v.messages)
    )
);

-- name: mark_supports_changed
-- A conversation that was cited whole no longer says all that it said.
WITH spoilt AS (
    UPDATE supports p SET digest = NULL, span[2] = v.size
    FROM versions v
    WHERE p.source_id = %(source)s AND p.extent = 'source'
      AND v.source_id = p.source_id AND v.version = p.version AND v.size <> p.span[2]
    RETURNING p.id, p.claim_id
), ended AS (
    UPDATE sightings SET to_epoch = %(epoch)s
    WHERE support_id IN (SELECT id FROM spoilt) AND to_epoch = %(never)s AND intact
    RETURNING support_id, scope, collection, metadata
), begun AS (
    INSERT INTO sightings (support_id, from_epoch, to_epoch, intact, scope, collection, metadata)
    SELECT support_id, %(epoch)s, %(never)s, false, scope, collection, metadata FROM ended
)
SELECT DISTINCT claim_id FROM spoilt;

-- name: sources_of_user
SELECT s.id FROM sources s
WHERE s.user_id = %(user)s AND s.brain_id + 0 = %(brain)s AND s.key IS NOT NULL
  AND (SELECT {theirs} FROM versions WHERE source_id = s.id AND version = s.latest)
ORDER BY s.key FOR NO KEY UPDATE;

-- name: unread_files_of_user
SELECT name FROM uploads WHERE brain_id = %(brain)s AND report IS NULL AND {theirs};

-- name: claims_of_user
SELECT DISTINCT claim_id FROM items
WHERE scope ->> 'user_id' = %(user)s AND brain_id = %(brain)s AND claim_id IS NOT NULL AND {theirs};

-- name: cancel_claims_of_user
UPDATE jobs SET payload = '{{}}', status = CASE WHEN finished_at IS NULL THEN 'cancelled' ELSE status END,
                finished_at = coalesce(finished_at, now())
WHERE brain_id = %(brain)s AND kind = 'claim' AND payload <> '{{}}'
  AND (SELECT {theirs} FROM (SELECT payload -> 'scope' AS scope) asked)
RETURNING id;

-- name: delete_tasks_of_user
DELETE FROM tasks WHERE brain_id = %(brain)s AND {theirs} RETURNING id;

-- name: delete_operations_of_user
DELETE FROM operations WHERE brain_id = %(brain)s AND {theirs} RETURNING id;

-- name: delete_roles_of_user
DELETE FROM roles WHERE brain = %(name)s AND token_id IN (SELECT id FROM tokens WHERE {theirs}) RETURNING token_id;

-- name: delete_idle_tokens
DELETE FROM tokens t
WHERE id = ANY(%(tokens)s::text[]) AND NOT fleet_admin AND NOT EXISTS (SELECT FROM roles WHERE token_id = t.id);

-- name: note_lost_roles
UPDATE tokens SET role_lost_at = clock_timestamp() WHERE id = ANY(%(tokens)s::text[]);

-- name: unname_tokens
UPDATE audit SET details = details - 'name'
WHERE details ? 'name' AND details ->> 'token' = ANY(%(tokens)s::text[]) AND brain = %(name)s;

-- name: count_brain
SELECT count(*) AS sources,
       coalesce(sum((
           SELECT count(*) FROM messages
           WHERE source_id = s.id AND base = (SELECT base FROM versions WHERE source_id = s.id AND version = s.latest)
       )), 0)::bigint AS messages,
       (SELECT count(*) FROM claims WHERE brain_id = %(brain)s) AS claims,
       (SELECT count(*) FROM snapshots WHERE brain_id = %(brain)s) AS snapshots,
       (SELECT count(*) FROM uploads WHERE brain_id = %(brain)s AND report IS NULL) AS files,
       (SELECT count(*) FROM tasks WHERE brain_id = %(brain)s) AS tasks,
       (SELECT count(*) FROM operations WHERE brain_id = %(brain)s) AS operations
FROM sources s WHERE brain_id = %(brain)s AND key IS NOT NULL;

-- name: detach_audit
-- An entry with no brain is shown only to fleet admins. The number tells them which entries belong together.
UPDATE audit SET brain = NULL, details = details - 'name' || jsonb_build_object('erased_brain', %(brain)s::bigint)
WHERE brain = %(name)s;

-- name: bury_brain
WITH logged AS (
    INSERT INTO erasures (kind, brain_id, subject) SELECT 'brain', %(brain)s::bigint, brain_digest(%(brain)s)
    WHERE NOT EXISTS (SELECT FROM erasures WHERE subject = brain_digest(%(brain)s) AND at > (
        SELECT created_at FROM brains WHERE id = %(brain)s
    ))
)
UPDATE brains SET name = NULL WHERE id = %(brain)s;

-- name: delete_roles
DELETE FROM roles WHERE brain = %(name)s RETURNING token_id;

-- name: cancel_jobs
UPDATE jobs SET status = 'cancelled', finished_at = now() WHERE brain_id = %(brain)s AND finished_at IS NULL;

-- name: expired
SELECT id FROM sources
WHERE id IN (
    SELECT id FROM sources WHERE expires_at > '-infinity' AND expires_at <= now() AND brain_id + 0 = %s LIMIT %s
) AND expires_at <= now()
ORDER BY key FOR NO KEY UPDATE;
