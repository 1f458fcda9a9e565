-- name: read
SELECT min_similarity FROM model_floors WHERE fingerprint = %s;

-- name: store
INSERT INTO model_floors (fingerprint, min_similarity) VALUES (%s, %s) ON CONFLICT DO NOTHING;
