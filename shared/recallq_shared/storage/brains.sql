-- name: state
-- Callers add the condition that picks the brain `b`.
SELECT json_build_object(
    'id', b.id, 'name', b.name, 'epoch', b.epoch, 'erased_epoch', b.erased_epoch, 'last_item', b.last_item,
    'generation', b.generation, 'analyser', b.analyser, 'language', b.language, 'require_scope', b.require_scope,
    'has_claims', b.has_claims, 'has_code', b.has_code, 'damaged', b.damaged, 'created_at', b.created_at,
    'cutter', b.cutter, 'retention', b.retention, 'reranker', b.reranker, 'chosen', b.chosen,
    'space', (SELECT row_to_json(s) FROM spaces s WHERE s.id = b.space_id),
    'indexing', EXISTS (SELECT FROM sources s WHERE s.brain_id = b.id AND s.settled < s.latest)
                OR EXISTS (SELECT FROM unembedded u WHERE u.brain_id = b.id),
    'has_users', EXISTS (SELECT FROM sources s WHERE s.brain_id = b.id AND num_nonnulls(s.user_id, s.key) = 2)
                 OR (b.has_claims AND EXISTS (SELECT FROM claims c WHERE c.brain_id = b.id AND c.scope ? 'user_id'))
                 OR (b.has_code AND EXISTS (SELECT FROM snapshots s WHERE s.brain_id = b.id AND s.scope ? 'user_id')),
    'stamp', (SELECT stamp FROM epoch_stamps e WHERE e.brain_id = b.id AND e.epoch = b.epoch),
    'now', now(),
    'last_expiry', (SELECT max(at) FROM expiries m WHERE m.brain_id = b.id AND m.at <= now()),
    'next_expiry', (SELECT min(at) FROM expiries m WHERE m.brain_id = b.id AND m.at > now())
)::text
FROM brains b
WHERE require_protocol() AND b.name IS NOT NULL;

-- name: record_expiry
INSERT INTO expiries (brain_id, at, user_bucket) VALUES (%s, %s, scope_bucket(%s))
ON CONFLICT (brain_id, at) DO UPDATE SET user_bucket = -1 WHERE expiries.user_bucket NOT IN (-1, excluded.user_bucket);
