-- Claims ---------------------------------------------------------------------

CREATE TABLE claims (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id  bigint NOT NULL,
    key       text COLLATE "C" NOT NULL,  -- the ID that callers see
    subject   text NOT NULL,
    predicate text NOT NULL,
    topic     bytea NOT NULL,             -- of the subject and predicate, case and spacing aside
    scope     jsonb NOT NULL,
    UNIQUE (brain_id, key)
);
CREATE INDEX claims_by_topic ON claims (topic);

-- Revisions that say the same share a row of `items`, so a review indexes nothing.
CREATE TABLE claim_revisions (
    claim_id      bigint NOT NULL REFERENCES claims ON DELETE CASCADE,
    revision      integer NOT NULL,
    brain_id      bigint NOT NULL,
    base          integer NOT NULL,  -- the revision that gave its supports
    item_id       integer NOT NULL,
    from_epoch    bigint NOT NULL,
    to_epoch      bigint NOT NULL,
    value         text NOT NULL,
    value_digest  bytea NOT NULL,    -- case and spacing aside
    valid_from    timestamptz,
    valid_until   timestamptz CHECK (valid_until > valid_from),
    review        text NOT NULL CHECK (review IN ('proposed', 'accepted', 'rejected')),
    withholds     text CHECK (withholds IN ('spans', 'all')),
    lifecycle     text NOT NULL CHECK (lifecycle IN ('active', 'withdrawn')),
    superseded_by text,
    operational   text NOT NULL CHECK (operational IN ('declared', 'implemented', 'deployed', 'verified')),
    environments  text[] NOT NULL,
    note          text,
    author        text NOT NULL,
    written_at    timestamptz NOT NULL,
    PRIMARY KEY (claim_id, revision)
);
CREATE INDEX claim_revisions_withholding ON claim_revisions (brain_id) WHERE withholds IS NOT NULL;

-- All that a claim keeps of a source is here and in the two tables below, so erasing the source only deletes rows.
CREATE TABLE supports (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    claim_id    bigint NOT NULL REFERENCES claims ON DELETE CASCADE,
    base        integer NOT NULL,
    position    integer NOT NULL,
    extent      text NOT NULL CHECK (extent IN ('source', 'message', 'span', 'code')),
    source_id   bigint,
    version     integer,
    message_id  text,
    snapshot_id bigint,
    fact        text,
    source_key  text NOT NULL,
    span        integer[] NOT NULL,  -- first byte, end byte, first line, last line
    digest      bytea,               -- of the cited text; null once a part of that is erased
    excerpt     text,
    scope       jsonb NOT NULL,
    attribution jsonb NOT NULL,      -- further members of a recalled claim's `source`
    UNIQUE (claim_id, base, position)
);
CREATE INDEX supports_by_source ON supports (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX supports_by_snapshot ON supports (snapshot_id) WHERE snapshot_id IS NOT NULL;

-- How a support's source stood from one epoch to another: its labels, and whether it still held the cited text.
CREATE TABLE sightings (
    support_id bigint NOT NULL REFERENCES supports ON DELETE CASCADE,
    from_epoch bigint NOT NULL,
    to_epoch   bigint NOT NULL,
    intact     boolean NOT NULL,
    scope      jsonb NOT NULL,
    collection text,
    metadata   jsonb NOT NULL,
    PRIMARY KEY (support_id, to_epoch)
);

-- The items that hold a support's text, in the cited version and in later ones.
CREATE TABLE cited_items (
    support_id bigint NOT NULL REFERENCES supports ON DELETE CASCADE,
    item_id    integer NOT NULL,
    brain_id   bigint NOT NULL,
    PRIMARY KEY (support_id, item_id)
);
CREATE INDEX cited_items_by_item ON cited_items (item_id, brain_id);

-- Whether some recall that names every dimension would see both.
CREATE FUNCTION scopes_overlap(one jsonb, other jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN NOT EXISTS (
    SELECT FROM jsonb_each(one) d
    WHERE CASE jsonb_typeof(d.value)
        WHEN 'array' THEN NOT other -> d.key ?| ARRAY(SELECT jsonb_array_elements_text(d.value))
        ELSE other -> d.key <> d.value
    END
);

-- Erasure --------------------------------------------------------------------

-- The last erasure that somebody asked for, as against an expiry.
ALTER TABLE brains ADD erased_on_request bigint NOT NULL DEFAULT 0;

CREATE INDEX items_erased ON items (brain_id, id) WHERE from_epoch = 9223372036854775807;
CREATE INDEX jobs_failed_purges ON jobs (finished_at) WHERE kind = 'purge' AND status = 'failed';
CREATE INDEX jobs_holding_claims ON jobs (brain_id) WHERE kind = 'claim' AND payload <> '{}';

-- The planner's statistics quote sample values, and would go on quoting erased ones. No plan depends on these.
ALTER TABLE versions
    ALTER text SET STATISTICS 0, ALTER title SET STATISTICS 0, ALTER metadata SET STATISTICS 0,
    ALTER origin SET STATISTICS 0, ALTER aliases SET STATISTICS 0, ALTER relations SET STATISTICS 0,
    ALTER locations SET STATISTICS 0;
ALTER TABLE messages ALTER text SET STATISTICS 0, ALTER speaker SET STATISTICS 0;
ALTER TABLE items
    ALTER text SET STATISTICS 0, ALTER title SET STATISTICS 0, ALTER heading SET STATISTICS 0,
    ALTER speaker SET STATISTICS 0, ALTER attribution SET STATISTICS 0, ALTER recorded SET STATISTICS 0;
ALTER TABLE descriptions ALTER body SET STATISTICS 0;
ALTER TABLE postings ALTER term SET STATISTICS 0;
ALTER TABLE jobs ALTER payload SET STATISTICS 0;
ALTER TABLE claims ALTER subject SET STATISTICS 0, ALTER predicate SET STATISTICS 0;
ALTER TABLE claim_revisions ALTER value SET STATISTICS 0, ALTER note SET STATISTICS 0;
ALTER TABLE supports ALTER excerpt SET STATISTICS 0, ALTER attribution SET STATISTICS 0;
ALTER TABLE sightings ALTER metadata SET STATISTICS 0;

-- Import ---------------------------------------------------------------------

-- An archive, from its upload until its job ends.
CREATE TABLE archive_parts (
    upload     uuid NOT NULL,
    position   integer NOT NULL,
    job_id     text COLLATE "C" REFERENCES jobs ON DELETE CASCADE,  -- null until the upload is whole
    body       bytea NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (upload, position)
);
CREATE INDEX archive_parts_by_job ON archive_parts (job_id, position);
ALTER TABLE archive_parts ALTER body SET STORAGE EXTERNAL, ALTER body SET STATISTICS 0;
