-- name: lock
SELECT FROM brains WHERE id = %s FOR NO KEY UPDATE;

-- name: lock_and_read
-- No row if the lock is taken, or the brain has changed since the statement began: the state would mix old and new.
{state} AND b.id = %(brain)s AND b.xmin = (SELECT xmin FROM brains WHERE id = %(brain)s)
FOR NO KEY UPDATE OF b SKIP LOCKED;

-- name: add
WITH new_items AS (
    INSERT INTO items (
        brain_id, from_epoch, id, length, digest, signature, kind, key, source_key, text, span, position, scope,
        collection, trusted, occurred_at, source_id, version, claim_id, snapshot_id, message_id, speaker, title, heading,
        lineage, attribution, recorded, standing
    )
    SELECT %(brain)s, %(epoch)s::bigint, id, length, decode(digest, 'base64'), decode(signature, 'base64'), kind, key,
           source_key, text, span, position, scope, collection, trusted, occurred_at, source_id, version, claim_id,
           snapshot_id, message_id, speaker, title, heading, lineage, attribution, recorded, standing
    FROM json_to_recordset(%(items)s) AS sent (
        id integer, length smallint, digest text, signature text, kind text, key text, source_key text, text text,
        span integer[], position integer, scope jsonb, collection text, trusted boolean, occurred_at timestamptz,
        source_id bigint, version integer, claim_id bigint, snapshot_id bigint, message_id text, speaker text, title text,
        heading text, lineage text[], attribution jsonb, recorded jsonb, standing boolean
    )
), described AS (
    INSERT INTO descriptions (brain_id, generation, item_id, body)
    SELECT %(brain)s, %(generation)s, key::integer, decode(value, 'base64') FROM json_each_text(%(descriptions)s)
)
{append_postings};

-- name: close
UPDATE items SET to_epoch = %(epoch)s
WHERE brain_id = %(brain)s AND id = ANY(%(ids)b::integer[]) AND to_epoch > %(epoch)s;

-- name: raise_epoch
WITH logged AS (
    INSERT INTO epochs (brain_id, epoch, last_item, touched, erases)
    VALUES (%(brain)s, %(epoch)s, %(last_item)s, %(touched)b::integer[], %(erases)s)
), affected AS (
    SELECT i.scope
    FROM (SELECT unnest(%(touched)b::integer[]) UNION ALL SELECT generate_series(%(first_item)s::integer, %(last_item)s)) changed (id),
         LATERAL (SELECT scope FROM items WHERE brain_id = %(brain)s AND id = changed.id OFFSET 0) i
    UNION
    SELECT jsonb_array_elements(%(scopes)s::jsonb)
), scopes_logged AS (
    INSERT INTO scope_changes (brain_id, dimension, bucket, epoch)
    SELECT DISTINCT %(brain)s::bigint, dimension, scope_bucket(scope ->> dimension), %(epoch)s::bigint
    FROM affected, unnest(ARRAY['project', 'user_id', 'agent_id', 'session_id']) dimension
    ON CONFLICT (brain_id, dimension, bucket) DO UPDATE SET epoch = excluded.epoch
)
UPDATE brains
SET epoch = %(epoch)s, last_item = %(last_item)s,
    erased_epoch = CASE WHEN %(erases)s THEN %(epoch)s ELSE erased_epoch END,
    changed_for_all = CASE WHEN %(for_all)s THEN %(epoch)s ELSE changed_for_all END
WHERE id = %(brain)s;
