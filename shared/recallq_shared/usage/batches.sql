-- name: claim
-- An ID is kept for a week, since a Redis that starts from an old snapshot offers its batch again.
WITH forgotten AS (
    DELETE FROM usage_batches WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM usage_batches WHERE at < now() - interval '7 days' LIMIT 100 FOR UPDATE SKIP LOCKED
    ))
)
INSERT INTO usage_batches (id) VALUES (%s) ON CONFLICT DO NOTHING;
