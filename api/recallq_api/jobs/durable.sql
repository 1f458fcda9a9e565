-- name: job
-- With the caller's token as it is now, unless that is no longer valid.
-- The sources' IDs are looked up at each delivery, so that an erased one is gone from here too.
SELECT j.id, j.brain_id, j.kind, j.token_id, j.status, j.done, j.total, j.warnings, j.result, j.error, j.attempts,
       j.run_ms, j.submitted_at, j.started_at, j.finished_at, j.lane, j.waiting, j.due_at, now() AS now,
       j.finished_at IS NULL AND {ingest_is_paused} AS paused,
       caller.id AS caller_id, caller.role AS caller_role, caller.scope AS caller_pin,
       (SELECT json_agg(json_strip_nulls(json_build_object(
            'id', s.key, 'version', w.version, 'outcome', w.outcome,
            'moved_from', CASE WHEN w.outcome = 'updated' THEN nullif(
                (SELECT scope FROM versions WHERE source_id = w.source_id AND version = w.version - 1),
                (SELECT scope FROM versions WHERE source_id = w.source_id AND version = w.version)
            ) END
        )) ORDER BY w.position)
        FROM job_sources w, LATERAL (SELECT key FROM sources WHERE id = w.source_id OFFSET 0) s
        WHERE w.job_id = j.id AND j.status = 'succeeded' AND s.key IS NOT NULL) AS sources
FROM jobs j LEFT JOIN LATERAL ({caller}) caller ON true
WHERE j.id = %(job)s;

-- name: brain_of_job
(SELECT name FROM brains WHERE id = j.brain_id);

-- name: refused
SELECT json_agg(refused) AS refused FROM (
    SELECT DISTINCT w.position, i.source_key AS id, i.message_id
    FROM job_sources w,
         LATERAL (SELECT FROM sources WHERE id = w.source_id AND key IS NOT NULL OFFSET 0) s,
         LATERAL (SELECT * FROM unembedded WHERE source_id = w.source_id AND refused_at IS NOT NULL OFFSET 0) u,
         LATERAL (SELECT * FROM items WHERE brain_id = u.brain_id AND id = u.item_id AND to_epoch > 0 OFFSET 0) i
    WHERE w.job_id = %s ORDER BY 1, 3 LIMIT 20
) refused;

-- name: files
SELECT jsonb_agg(report || jsonb_build_object('name', name) ORDER BY id) AS files FROM uploads WHERE job_id = %s;
