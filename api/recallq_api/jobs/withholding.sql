-- name: erased
SELECT FROM epochs
WHERE brain_id = %(brain)s AND epoch > %(since)s AND epoch <= %(until)s AND erases
  AND touched || %(any_item)s::integer && %(items)b::integer[]
UNION ALL
SELECT FROM jobs
WHERE brain_id = %(brain)s AND kind = 'purge' AND (finished_at IS NULL OR status = 'failed')
  AND payload ->> 'user' = %(user)s AND (payload ->> 'epoch')::bigint > %(since)s
LIMIT 1;
