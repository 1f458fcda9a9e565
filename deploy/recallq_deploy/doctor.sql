-- name: server
SELECT split_part(current_setting('server_version'), ' ', 1),
       current_setting('server_encoding'),
       pg_is_in_recovery(),
       current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off',
       current_setting('max_connections')::int - (SELECT sum(numbackends) FROM pg_stat_database);

-- name: pgvector
SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector';

-- name: paused
SELECT name FROM queue_controls WHERE require_protocol() AND paused ORDER BY name;

-- name: replayed
SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()::text END;

-- name: ahead_of
SELECT (pg_current_wal_lsn() - %s::pg_lsn)::bigint;

-- name: build_memory
SELECT pg_size_bytes(current_setting('maintenance_work_mem')) >> 20;

-- name: closed_pgvector_schema
SELECT extnamespace::regnamespace::text FROM pg_extension
WHERE extname = 'vector' AND NOT has_schema_privilege(extnamespace, 'USAGE');
