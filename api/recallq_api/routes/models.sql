-- name: filling
SELECT done, total, coalesce(error, waiting) FROM jobs
WHERE brain_id = %s AND kind = 'reembed' AND (payload ->> 'space')::bigint = %s
ORDER BY submitted_at DESC LIMIT 1;
