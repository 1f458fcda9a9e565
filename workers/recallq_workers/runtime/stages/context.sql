-- name: not_indexed
SELECT count(*) FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
WHERE s.brain_id = %(brain)s AND s.settled < s.latest AND s.key IS NOT NULL AND {in_scope};
