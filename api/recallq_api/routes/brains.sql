-- name: list
SELECT ({state} AND b.name = listed.name), listed.role FROM (
    SELECT b.name, CASE WHEN %(all)s THEN 'admin' ELSE r.role END AS role
    FROM brains b LEFT JOIN roles r ON r.brain = b.name AND r.token_id = %(token)s
    WHERE b.name > %(after)s AND (%(all)s OR r.role IS NOT NULL)
    ORDER BY b.name LIMIT %(limit)s
) listed ORDER BY listed.name;

-- name: create
INSERT INTO brains (name, analyser, cutter, language, require_scope) VALUES (%s, %s, %s, %s, %s)
ON CONFLICT (name) DO NOTHING RETURNING id;

-- name: first_space
WITH space AS (INSERT INTO spaces (brain_id, model, dimension) VALUES (%(brain)s, %(model)s, %(dimension)s) RETURNING id)
UPDATE brains SET space_id = (SELECT id FROM space) WHERE id = %(brain)s;

-- name: id
SELECT id FROM brains WHERE name = %s;

-- name: require_scope
UPDATE brains SET require_scope = %s WHERE id = %s;

-- name: retain
UPDATE brains SET retention = %(limits)s, prune_at = CASE WHEN %(limits)s <> '{}'::jsonb THEN now() END WHERE id = %(brain)s;

-- name: choose_reranker
UPDATE brains SET reranker = %s WHERE id = %s;

-- name: mark_chosen
UPDATE brains SET chosen = ARRAY(SELECT DISTINCT unnest(chosen || %s::text[]) ORDER BY 1) WHERE id = %s;

-- name: status
SELECT * FROM (
    SELECT count(*) FILTER (WHERE NOT s.retired) AS sources,
           count(*) FILTER (WHERE s.retired) AS retired_sources
    FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
    WHERE s.brain_id = %(brain)s AND s.key IS NOT NULL AND coalesce(s.expires_at > now(), true) AND {in_scope}
) written, (
    SELECT count(*) FILTER (WHERE i.kind = 'fragment') AS fragments,
           count(*) FILTER (WHERE i.kind = 'claim') AS claims,
           count(*) FILTER (WHERE i.kind = 'code') AS code_facts
    FROM items i WHERE {eligible}
) recallable, (
    -- A pinned token learns nothing of others' writes, but may follow the brain's own work, such as a purge.
    SELECT coalesce(json_object_agg(kind, jobs), '{{}}') AS background FROM (
        SELECT kind, count(*) AS jobs FROM jobs
        WHERE brain_id = %(brain)s AND finished_at IS NULL AND (NOT %(pinned)s OR coalesce(token_id = %(token)s, true))
        GROUP BY kind
        -- This is no job, but may start some, so whoever waits for the brain to settle must wait for it too.
        UNION ALL SELECT 'detect_languages', 1 FROM brains
        WHERE id = %(brain)s AND %(detects)s AND survey_due AND NOT %(pinned)s AND NOT chosen @> '{{embedding,language}}'
    ) kinds
) working;
