-- name: erased
-- A result that a worker of release 0.1 made does not list its items, and any erasure withholds it.
SELECT FROM epochs
WHERE brain_id = %(brain)s AND epoch > %(since)s AND epoch <= %(until)s AND erases IS NOT false
  AND coalesce(touched && %(items)b::integer[], true)
UNION ALL
SELECT FROM jobs
WHERE brain_id = %(brain)s AND kind = 'purge' AND (finished_at IS NULL OR status = 'failed')
  AND payload ->> 'user' = %(user)s AND (payload ->> 'epoch')::bigint > %(since)s
LIMIT 1;
