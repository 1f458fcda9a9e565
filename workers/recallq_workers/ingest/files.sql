-- name: unread
SELECT id FROM uploads WHERE job_id = %s AND report IS NULL ORDER BY id;

-- name: upload
SELECT name, terms, content FROM uploads WHERE id = %s AND job_id = %s AND report IS NULL;

-- name: is_unread
SELECT FROM uploads WHERE id = %s AND report IS NULL;

-- name: waiting
-- Also says whether a later upload of the same file is already stored, as jobs may run out of order. One from another
-- scope does not count.
SELECT id, erased, EXISTS (
    SELECT FROM uploads later
    WHERE later.name = u.name AND later.brain_id = u.brain_id AND later.id > u.id
      AND u.scope @> later.scope AND later.report ->> 'outcome' IN ('created', 'updated', 'unchanged')
)
FROM uploads u WHERE id = ANY(%s::bigint[]) AND job_id = %s AND report IS NULL;

-- name: report
-- A record that has expired already gets its file refused, and the sender needs a moment to learn that.
UPDATE uploads u SET content = NULL, terms = NULL, report = sent.report, users = sent.users,
    expires_at = least(u.expires_at, CASE WHEN sent.expiry <= now() THEN now() + interval '1 minute' ELSE sent.expiry END)
FROM (VALUES (%s::jsonb, %s::bytea[], %s::timestamptz)) sent (report, users, expiry) WHERE id = %s;

-- name: attached
SELECT coalesce(max(position) + 1, 0) FROM job_sources WHERE job_id = %s;

-- name: warn_of_refusals
UPDATE uploads u SET report = jsonb_set(report, '{warnings}', (report -> 'warnings') || to_jsonb(%(warning)s::text))
WHERE job_id = %(job)s AND NOT report -> 'warnings' ? %(warning)s AND name IN (
    SELECT (SELECT file FROM file_sources WHERE source_id = j.source_id)
    FROM job_sources j WHERE job_id = %(job)s AND position = ANY(%(positions)s::integer[])
);
