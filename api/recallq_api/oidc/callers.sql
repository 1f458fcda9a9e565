-- name: take_turns
-- A caller's first requests may come together, before there is a row to lock.
SELECT pg_advisory_xact_lock(hashtextextended(%s, 0));

-- name: lock
-- Waits for a revocation or an erasure that is under way, so that the next statement sees it in the log.
SELECT FROM tokens WHERE id > %(stem)s AND id < %(stem)s || '~' FOR NO KEY UPDATE;

-- name: ended
SELECT count(DISTINCT subject), max(at) FROM erasures WHERE subject > %(stem)s AND subject < %(stem)s || '~';

-- name: renew
WITH regained AS (
    INSERT INTO roles (token_id, brain, role)
    SELECT id, key, value FROM tokens, jsonb_each_text(%(roles)s)
    WHERE id = %(id)s AND extract(epoch FROM role_lost_at) < %(issued_at)s
    ON CONFLICT DO NOTHING
)
UPDATE tokens
SET name = %(name)s, expires_at = greatest(expires_at, %(expires_at)s),
    role_lost_at = CASE WHEN extract(epoch FROM role_lost_at) >= %(issued_at)s THEN role_lost_at END
WHERE id = %(id)s RETURNING digest;
