-- name: seen
-- With the newest loss of the last hour, if there is one.
SELECT seen.at, seen.unfinished_recalls, loss.last_seen_at, loss.reported_lost
FROM (SELECT) always LEFT JOIN redis_seen seen ON true LEFT JOIN (
    SELECT * FROM redis_losses WHERE noticed_at > now() - interval '1 hour' ORDER BY noticed_at DESC LIMIT 1
) loss ON true;

-- name: note_seen
INSERT INTO redis_seen (at, unfinished_recalls) VALUES (%s, %s)
ON CONFLICT (only_row) DO UPDATE SET at = excluded.at, unfinished_recalls = excluded.unfinished_recalls;

-- name: record_loss
WITH forgotten AS (DELETE FROM redis_losses WHERE noticed_at < now() - interval '7 days')
INSERT INTO redis_losses (last_seen_at, unfinished_recalls) VALUES (%s, %s) ON CONFLICT DO NOTHING;

-- name: note_reported
UPDATE redis_losses SET reported_lost = %s WHERE last_seen_at = %s;
