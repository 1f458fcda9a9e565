-- name: held
SELECT digest FROM draft_vectors WHERE source_id = %s AND space_id = %s;

-- name: unerased
SELECT FROM sources WHERE id = %s AND key IS NOT NULL AND erasures = %s FOR SHARE;

-- name: add
INSERT INTO draft_vectors (source_id, space_id, digest, embedding) VALUES (%s, %s, %b, %b::halfvec) ON CONFLICT DO NOTHING;

-- name: read
SELECT digest, halfvec_send(embedding) FROM draft_vectors WHERE source_id = %s AND space_id = %s;

-- name: drop
DELETE FROM draft_vectors WHERE source_id = ANY(%s::bigint[]);
