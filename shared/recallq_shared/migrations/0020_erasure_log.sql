-- The erasure log ------------------------------------------------------------

-- The key of a brain's digests in the log. Its archives carry it, so a brain shares it with its copies.
ALTER TABLE brains ADD erasure_key bytea NOT NULL DEFAULT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- For a brain, backup or archive that was made without a key. They agree on the time of the brain's first epoch.
CREATE FUNCTION derived_erasure_key(first_epoch timestamptz) RETURNS bytea LANGUAGE sql STABLE
RETURN (SELECT sha256(sha256(secret || timestamptz_send(first_epoch))) FROM signing_key);

UPDATE brains b
SET erasure_key = derived_erasure_key(coalesce((SELECT min(at) FROM epochs WHERE brain_id = b.id), created_at));

-- Tells this service's brain from another service's of the same number.
CREATE FUNCTION brain_digest(id bigint) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT left(encode(sha256(secret || 'brain' || int8send(id)), 'hex'), 32) FROM signing_key);

-- `recallq.wire.erasure.ErasureEntry` describes the columns. Rows outlive their brain, and are never changed.
CREATE TABLE erasures (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    kind     text NOT NULL,
    brain_id bigint,
    family   text COLLATE "C",
    subject  text COLLATE "C" NOT NULL,
    part     text COLLATE "C" NOT NULL DEFAULT '',
    content  text COLLATE "C",
    scope    jsonb NOT NULL DEFAULT '{}',
    UNIQUE NULLS NOT DISTINCT (subject, part, content, brain_id, at)
);
CREATE INDEX erasures_by_content ON erasures (content) WHERE content IS NOT NULL;
CREATE INDEX erasures_by_family ON erasures (family);

-- A token ends in several ways, and each must be logged.
CREATE FUNCTION log_ended_token() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO erasures (kind, subject) SELECT 'token', OLD.id WHERE NOT EXISTS (SELECT FROM erasures WHERE subject = OLD.id);
    RETURN NULL;
END $$;
CREATE TRIGGER revoked AFTER UPDATE OF revoked_at ON tokens
FOR EACH ROW WHEN (NEW.revoked_at IS NOT NULL) EXECUTE FUNCTION log_ended_token();
CREATE TRIGGER deleted AFTER DELETE ON tokens FOR EACH ROW EXECUTE FUNCTION log_ended_token();

-- What the audit log knows of the time before this one.
INSERT INTO erasures (at, kind, subject)
SELECT max(at), 'token', details ->> 'token' FROM audit a
WHERE action IN ('token.create', 'token.revoke') AND details ? 'token'
  AND NOT EXISTS (SELECT FROM tokens WHERE id = a.details ->> 'token' AND revoked_at IS NULL)
GROUP BY 3;

INSERT INTO erasures (at, kind, subject)
SELECT at, 'brain', brain_digest((details ->> 'erased_brain')::bigint) FROM audit
WHERE action = 'brain.erase' AND details ? 'erased_brain';

-- When an upload's name must go ----------------------------------------------

ALTER TABLE uploads
    ADD users      bytea[],      -- digests of the users whom its records name, once it has been read
    ADD expires_at timestamptz;  -- the earliest of its labels' and its records'
CREATE INDEX uploads_expiring ON uploads (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX uploads_naming_users ON uploads (brain_id) WHERE users IS NOT NULL;
