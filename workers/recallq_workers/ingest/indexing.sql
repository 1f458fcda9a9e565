-- name: vectors_held
SELECT digest FROM vectors WHERE space_id = %s AND digest = ANY(%b::bytea[]);

-- name: add_vector
INSERT INTO vectors (space_id, digest, embedding) VALUES (%s, %b, %b::halfvec) ON CONFLICT DO NOTHING;
