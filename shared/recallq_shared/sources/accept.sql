-- name: lock_brain_name
-- Erasing a brain clears its name, which waits for this lock; raising its epoch does not.
SELECT id FROM brains WHERE id = %s AND name IS NOT NULL FOR KEY SHARE;

-- name: lock
-- The update changes nothing: it locks a row that exists, and returns it as it is once the lock is held.
INSERT INTO sources (brain_id, key, named, user_id)
SELECT brain.id, key, named, user_id
FROM ({lock_brain_name}) brain, json_to_recordset(%s) AS sent (key text, named boolean, user_id text)
ORDER BY key COLLATE "C"
ON CONFLICT (brain_id, key) DO UPDATE SET retired = sources.retired
RETURNING key, id, latest, user_id, retired, expires_at;

-- name: versions
-- The text is not read: the row says only whether the version has one.
SELECT v.source_id, v.version, v.base, v.digest, v.text_digest, CASE WHEN v.text IS NOT NULL THEN '' END AS text,
       v.messages, v.size, v.title, v.occurred_at, v.collection, v.metadata, v.scope, v.origin, v.aliases,
       v.relations, v.trusted, v.standing
FROM json_each_text(%s) AS wanted (source, number),
     LATERAL (SELECT * FROM versions WHERE source_id = source::bigint AND version = number::integer OFFSET 0) v;

-- name: store
WITH new_versions AS (
    INSERT INTO versions (
        source_id, version, base, digest, text_digest, text, messages, size, title, occurred_at, collection, metadata,
        scope, origin, aliases, relations, locations, trusted, standing
    )
    SELECT source_id, version, base, decode(digest, 'base64'), decode(text_digest, 'base64'), text, messages, size, title,
           occurred_at, collection, metadata, scope, origin, aliases, relations, locations, trusted, standing
    FROM json_to_recordset(%(versions)s) AS sent (
        source_id bigint, version integer, base integer, digest text, text_digest text, text text, messages integer,
        size bigint, title text, occurred_at timestamptz, collection text, metadata jsonb, scope jsonb, origin text,
        aliases text[], relations jsonb, locations jsonb, trusted boolean, standing boolean
    )
), new_messages AS (
    INSERT INTO messages (source_id, base, position, version, id, speaker, text, occurred_at, trusted, role, tools_from, metadata)
    SELECT source_id, base, position, version, id, speaker, text, occurred_at, trusted, role, tools_from, metadata
    FROM json_populate_recordset(NULL::messages, %(messages)s)
), held AS (
    SELECT * FROM json_to_recordset(%(sources)s) AS sent (id bigint, latest integer, expires_at timestamptz)
), advanced AS (
    UPDATE sources s SET latest = held.latest, expires_at = held.expires_at, retired = false FROM held
    WHERE s.id = ANY(ARRAY(SELECT id FROM held)) AND s.id = held.id
      AND (s.latest, s.expires_at) IS DISTINCT FROM (held.latest, held.expires_at)
)
{attach};

-- name: attach
INSERT INTO job_sources (job_id, position, source_id, version, outcome)
SELECT %(job)s::text, (SELECT coalesce(max(position), -1) FROM job_sources WHERE job_id = %(job)s::text) + place,
       source_id, version, outcome
FROM ROWS FROM (json_to_recordset(%(accepted)s) AS (source_id bigint, version integer, outcome text))
     WITH ORDINALITY AS sent (source_id, version, outcome, place);
