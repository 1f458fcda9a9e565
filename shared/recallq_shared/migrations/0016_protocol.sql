-- The protocol number of the release that last migrated this database. `migrate` keeps it up to date.
CREATE TABLE protocol (number integer PRIMARY KEY);
INSERT INTO protocol VALUES (current_setting('recallq.protocol')::integer);

-- Refuses a recallq process of any other protocol. Other clients, such as psql and pg_dump, pass.
CREATE FUNCTION require_protocol() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    spoken text := nullif(current_setting('recallq.protocol', true), '');
    stored text := (SELECT number FROM protocol);
BEGIN
    IF spoken <> stored OR spoken IS NULL AND current_setting('application_name') LIKE 'recallq-%' THEN
        RAISE EXCEPTION USING ERRCODE = '57RQ1', MESSAGE = format(
            'The database is at protocol %s, and this process has %s. Run `recallq migrate` with the newest release, '
            'and replace every process of another release.', stored, coalesce(spoken, 'an earlier one')
        );
    END IF;
    RETURN true;
END $$;

-- Every write touches one of these tables, and so does taking a step of a durable job.
CREATE FUNCTION require_protocol_to_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM require_protocol();
    RETURN NULL;
END $$;
CREATE TRIGGER protocol BEFORE INSERT OR UPDATE OR DELETE ON brains EXECUTE FUNCTION require_protocol_to_write();
CREATE TRIGGER protocol BEFORE INSERT OR UPDATE OR DELETE ON jobs EXECUTE FUNCTION require_protocol_to_write();
CREATE TRIGGER protocol BEFORE INSERT OR UPDATE OR DELETE ON tokens EXECUTE FUNCTION require_protocol_to_write();

-- Processes that know no protocol number read `moments` for every request on a brain, and `queues` for /readyz and
-- before they take tasks. Under those two names they now meet the same refusal.
ALTER TABLE moments RENAME TO expiries;
ALTER TABLE queues RENAME TO queue_controls;
CREATE VIEW moments AS SELECT brain_id, at, user_bucket FROM expiries WHERE require_protocol();
CREATE VIEW queues AS SELECT name, slots, paused FROM queue_controls WHERE require_protocol();
