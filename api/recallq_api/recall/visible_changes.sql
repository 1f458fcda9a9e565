-- name: seen
-- A change that the scope can see is logged under its value, or under none, in every dimension that it names.
-- So nothing visible has changed since the earliest of the dimensions' last changes.
SELECT last.epoch, (SELECT stamp FROM epoch_stamps WHERE brain_id = b.id AND epoch = last.epoch),
       %(indexing)s AND (
           SELECT count(*) > {max_pending} OR coalesce(bool_or({in_scope}), false)
           FROM (
               SELECT (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest)
               FROM sources s WHERE brain_id = b.id AND settled < latest
               UNION ALL
               SELECT (SELECT scope FROM items WHERE brain_id = u.brain_id AND id = u.item_id)
               FROM unembedded u WHERE brain_id = b.id
               UNION ALL
               SELECT scope FROM items WHERE brain_id = b.id AND id > %(last_item)s  -- published since the brain was read
               LIMIT {max_pending} + 1
           ) v
       ),
       expiry.last, expiry.next
FROM brains b, LATERAL (
    SELECT least(%(epoch)s::bigint, greatest(b.changed_for_all, min((
        SELECT coalesce(max(c.epoch), 0) FROM scope_changes c
        WHERE c.brain_id = b.id AND c.dimension = named.key COLLATE "C" AND c.bucket IN (-1, scope_bucket(named.value))
    )))) AS epoch
    FROM jsonb_each_text(%(logged)s) named
) last, LATERAL (
    SELECT max((SELECT max(at) FROM expiries WHERE user_bucket = bucket AND brain_id = b.id AND at <= %(now)s)) AS last,
           min((SELECT min(at) FROM expiries WHERE user_bucket = bucket AND brain_id = b.id AND at > %(now)s)) AS next
    FROM unnest(ARRAY[-1, scope_bucket(%(user)s::text)]) bucket
) expiry
WHERE b.id = %(brain)s
  AND EXISTS (SELECT FROM epoch_stamps WHERE brain_id = b.id AND epoch = %(epoch)s AND stamp = %(stamp)s);
