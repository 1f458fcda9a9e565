-- name: begin
WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
INSERT INTO sessions (digest, token_id, is_link, expires_at) VALUES (%s, %s, %s, %s);

-- name: redeem
WITH link AS (DELETE FROM sessions WHERE digest = %(digest)s AND is_link AND expires_at > now() RETURNING token_id)
SELECT id FROM tokens
WHERE (digest = %(digest)s OR id = (SELECT token_id FROM link)) AND revoked_at IS NULL AND coalesce(expires_at > now(), true);

-- name: end
DELETE FROM sessions WHERE digest = %s;
