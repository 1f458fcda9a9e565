-- Telling one history of the database from another ---------------------------

-- After a failover or a restore, epoch numbers are given out again, but never in the same microsecond.
CREATE VIEW epoch_stamps AS
SELECT brain_id, epoch, at AS stamp FROM epochs
UNION ALL
SELECT id, 0::bigint, created_at FROM brains;

-- Who is affected by a change ------------------------------------------------

-- Whether the touched items were erased. Null if a process of release 0.1 wrote the row, and then they may have been.
ALTER TABLE epochs ADD erases boolean;

-- Values of a scope's dimension fall into 65,536 buckets, which bounds the rows and names nobody. -1 is no value.
CREATE FUNCTION scope_bucket(value text) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(hashtext(value) & 65535, -1);

-- The last epoch that changed an item whose scope has a value of this bucket.
CREATE TABLE scope_changes (
    brain_id  bigint NOT NULL,
    dimension text COLLATE "C" NOT NULL,
    bucket    integer NOT NULL,
    epoch     bigint NOT NULL,
    PRIMARY KEY (brain_id, dimension, bucket)
) WITH (fillfactor = 70);

ALTER TABLE brains
    ADD changed_for_all bigint NOT NULL DEFAULT 0,  -- the last epoch that may have changed every caller's answers
    ADD scopes_logged   bigint NOT NULL DEFAULT 0;  -- behind `epoch` after a write by a process of release 0.1

-- The user whose answers change at that time, or -1 for anybody's.
ALTER TABLE moments ADD user_bucket integer NOT NULL DEFAULT -1;
CREATE INDEX moments_by_user ON moments (user_bucket, brain_id, at);

-- Files ----------------------------------------------------------------------

-- The labels that the file was uploaded with. Null if release 0.1 read it.
ALTER TABLE file_sources ADD labels jsonb;
ALTER TABLE file_sources ALTER labels SET STATISTICS 0;

-- Names that earlier erasures left behind ------------------------------------

CREATE INDEX audit_by_token ON audit ((details ->> 'token')) WHERE details ? 'name';

UPDATE audit a SET brain = NULL, details = details - 'name'
FROM (SELECT brain, max(id) AS id FROM audit WHERE action = 'brain.erase' GROUP BY brain) erasure
WHERE a.brain = erasure.brain AND a.id <= erasure.id;

DELETE FROM tokens t WHERE NOT fleet_admin AND NOT EXISTS (SELECT FROM roles WHERE token_id = t.id);

UPDATE audit a SET details = details - 'name'
WHERE action LIKE 'token.%' AND details ? 'name' AND brain IS NOT NULL
  AND NOT EXISTS (SELECT FROM roles WHERE token_id = a.details ->> 'token' AND brain = a.brain);
