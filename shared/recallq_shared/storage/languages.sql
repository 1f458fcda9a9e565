-- name: cancel_others
UPDATE jobs SET status = 'cancelled', finished_at = now()
WHERE brain_id = %s AND kind = 'rebuild' AND finished_at IS NULL AND payload ->> 'language' <> %s;
