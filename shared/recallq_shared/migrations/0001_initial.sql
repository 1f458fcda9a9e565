CREATE EXTENSION IF NOT EXISTS vector;

-- The fleet ------------------------------------------------------------------

CREATE TABLE signing_key (secret bytea NOT NULL);
INSERT INTO signing_key VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

CREATE TABLE queues (
    name   text PRIMARY KEY,
    slots  integer CHECK (slots > 0),  -- null for a queue that takes no read slot
    paused boolean NOT NULL DEFAULT false
);
INSERT INTO queues (name, slots) VALUES ('lexical', 4), ('semantic', 4), ('graph', 2), ('merge', NULL), ('ingest', NULL);

-- Brains ---------------------------------------------------------------------

CREATE TABLE brains (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text COLLATE "C" UNIQUE,     -- null once erased
    epoch         bigint NOT NULL DEFAULT 0,
    erased_epoch  bigint NOT NULL DEFAULT 0,   -- no result that was read before it is delivered
    last_item     integer NOT NULL DEFAULT 0,
    generation    integer NOT NULL DEFAULT 1,  -- of the descriptions and postings that serve,
    analyser      integer NOT NULL,            -- the version of the analyser that made them,
    language      text NOT NULL,               -- and the language that it stemmed
    space_id      bigint,                      -- the embedding space that serves
    require_scope text[] NOT NULL DEFAULT '{}',
    has_claims    boolean NOT NULL DEFAULT false,
    has_code      boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE epochs (
    brain_id  bigint NOT NULL,
    epoch     bigint NOT NULL,
    at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_item integer NOT NULL,
    touched   integer[] NOT NULL,  -- earlier items whose eligibility this epoch may have changed
    PRIMARY KEY (brain_id, epoch)
);
CREATE INDEX epochs_by_time ON epochs (brain_id, at);

-- Times at which a brain's answers change with no write: a source expires, a claim starts or stops holding.
CREATE TABLE moments (
    brain_id bigint NOT NULL,
    at       timestamptz NOT NULL,
    PRIMARY KEY (brain_id, at)
);

-- Access ---------------------------------------------------------------------

CREATE TABLE tokens (
    id                  text COLLATE "C" PRIMARY KEY,
    digest              bytea NOT NULL UNIQUE,
    name                text NOT NULL,
    fleet_admin         boolean NOT NULL DEFAULT false,
    scope               jsonb NOT NULL DEFAULT '{}',
    trusted             boolean NOT NULL DEFAULT false,
    requests_per_minute integer,
    expires_at          timestamptz,
    revoked_at          timestamptz,
    created_at          timestamptz NOT NULL DEFAULT now()
);

-- By name, so that a role can be given before its brain is made.
CREATE TABLE roles (
    token_id text COLLATE "C" NOT NULL REFERENCES tokens ON DELETE CASCADE,
    brain    text COLLATE "C" NOT NULL,
    role     text NOT NULL CHECK (role IN ('reader', 'writer', 'admin')),
    PRIMARY KEY (token_id, brain)
);

CREATE TABLE sessions (
    digest     bytea PRIMARY KEY,
    token_id   text COLLATE "C" NOT NULL REFERENCES tokens ON DELETE CASCADE,
    is_link    boolean NOT NULL,  -- a link is good only for starting one session
    expires_at timestamptz NOT NULL
);

CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    brain   text COLLATE "C",
    details jsonb NOT NULL
);
CREATE INDEX audit_by_brain ON audit (brain, id);

CREATE TABLE tasks (
    brain_id   bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    id         text COLLATE "C" NOT NULL,
    scope      jsonb NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (brain_id, id)
);

CREATE TABLE operations (
    brain_id   bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    id         text NOT NULL,
    task       text NOT NULL,
    actor      text NOT NULL,
    scope      jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (brain_id, id)
);

-- What writers sent ----------------------------------------------------------

CREATE TABLE sources (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id   bigint NOT NULL REFERENCES brains,
    key        text COLLATE "C",            -- the caller's ID; null once erased
    named      boolean NOT NULL,            -- false if the ID was made up
    user_id    text,                        -- the same in every version
    latest     integer NOT NULL DEFAULT 0,  -- the newest version accepted
    settled    integer NOT NULL DEFAULT 0,  -- no version up to this one is still to be published
    visible    integer,                     -- the version in recall
    erasures   integer NOT NULL DEFAULT 0,  -- of its messages; a version prepared before one is not published
    retired    boolean NOT NULL DEFAULT false,
    expires_at timestamptz,                 -- '-infinity' is the tombstone of an erased source
    UNIQUE (brain_id, key)
);
CREATE INDEX sources_by_user ON sources (user_id, brain_id) WHERE user_id IS NOT NULL;
CREATE INDEX sources_expiring ON sources (expires_at, brain_id) WHERE expires_at IS NOT NULL;
CREATE INDEX sources_unsettled ON sources (brain_id) WHERE settled < latest;

CREATE TABLE versions (
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    version     integer NOT NULL,
    base        integer NOT NULL,  -- the last version that was not an append
    from_epoch  bigint,            -- null until it is published
    digest      bytea NOT NULL,    -- of its labels and content
    text_digest bytea NOT NULL,    -- of its content alone
    text        text,              -- null in a conversation
    messages    integer NOT NULL,
    size        bigint NOT NULL,   -- of its text, in bytes
    title       text,
    occurred_at timestamptz,
    collection  text,
    metadata    jsonb NOT NULL,
    scope       jsonb NOT NULL,
    origin      text,
    aliases     text[] NOT NULL,
    relations   jsonb NOT NULL,
    locations   jsonb NOT NULL,
    trusted     boolean NOT NULL,
    written_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source_id, version)
);

-- A version's messages are those with its base that were added no later than it.
CREATE TABLE messages (
    source_id   bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    base        integer NOT NULL,
    position    integer NOT NULL,
    version     integer NOT NULL,
    id          text NOT NULL,
    speaker     text,
    text        text NOT NULL,
    occurred_at timestamptz,
    trusted     boolean NOT NULL,
    PRIMARY KEY (source_id, base, position),
    UNIQUE (source_id, id, base)
);

-- What can be recalled -------------------------------------------------------
-- These tables take bulk writes under their brain's lock, so they do without foreign keys.

CREATE TABLE items (
    brain_id    bigint NOT NULL,
    id          integer NOT NULL,  -- dense in each brain, so that it can index an array
    from_epoch  bigint NOT NULL,
    to_epoch    bigint NOT NULL DEFAULT 9223372036854775807,
    length      smallint NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('fragment', 'claim', 'code')),
    scope       jsonb NOT NULL,
    collection  text,
    trusted     boolean NOT NULL,
    occurred_at timestamptz,
    created_at  timestamptz NOT NULL DEFAULT now(),
    source_id   bigint,
    version     integer,           -- the first that held it
    claim_id    bigint,
    snapshot_id bigint,
    key         text NOT NULL,     -- the ID that callers see
    signature   bytea,             -- equal in two versions of a source if they can share the row
    digest      bytea NOT NULL,    -- of the embedded text
    source_key  text NOT NULL,
    position    integer NOT NULL,
    span        integer[] NOT NULL,  -- first byte, end byte, first line, last line
    message_id  text,
    speaker     text,
    title       text,
    heading     text,
    lineage     text[] NOT NULL,   -- items that share any of these are in one source group
    attribution jsonb,             -- further members of the item's `source`
    recorded    jsonb,             -- the writer's aliases and relations
    text        text NOT NULL,
    PRIMARY KEY (brain_id, id)
);
-- None of these starts with brain_id: before a new brain is in the statistics, the planner
-- takes it for a single row, and would then read all of it through any index that does.
CREATE INDEX items_by_source ON items (source_id, position) WHERE source_id IS NOT NULL;
CREATE INDEX items_by_claim ON items (claim_id) WHERE claim_id IS NOT NULL;
CREATE INDEX items_by_snapshot ON items (snapshot_id) WHERE snapshot_id IS NOT NULL;
CREATE INDEX items_by_digest ON items (digest);
CREATE INDEX items_by_user ON items ((scope ->> 'user_id'), brain_id);
CREATE INDEX items_by_project ON items ((scope ->> 'project'), brain_id);
CREATE INDEX items_by_collection ON items (collection, brain_id) WHERE collection IS NOT NULL;

-- An item's terms and mentions, in MessagePack. The terms name the blocks that a purge must rewrite.
CREATE TABLE descriptions (
    brain_id   bigint NOT NULL,
    generation integer NOT NULL,
    item_id    integer NOT NULL,
    body       bytea NOT NULL,
    PRIMARY KEY (brain_id, generation, item_id)
);
ALTER TABLE descriptions ALTER body SET STORAGE MAIN;

-- A block holds one term's postings for one range of item IDs, 5 bytes each.
CREATE TABLE postings (
    brain_id   bigint NOT NULL,
    generation integer NOT NULL,
    block      integer NOT NULL,
    term       text COLLATE "C" NOT NULL,
    entries    bytea NOT NULL,
    PRIMARY KEY (brain_id, generation, term, block)
) WITH (fillfactor = 80);
ALTER TABLE postings ALTER entries SET STORAGE EXTERNAL;

CREATE TABLE spaces (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id  bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    model     text NOT NULL,
    dimension integer NOT NULL,
    indexed   boolean NOT NULL DEFAULT false
);
CREATE INDEX spaces_by_brain ON spaces (brain_id);

CREATE TABLE vectors (
    space_id  bigint NOT NULL,
    digest    bytea NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (space_id, digest)
);
ALTER TABLE vectors ALTER embedding SET STORAGE MAIN;

-- Durable jobs ---------------------------------------------------------------

CREATE TABLE jobs (
    id              text COLLATE "C" PRIMARY KEY,
    brain_id        bigint NOT NULL,
    kind            text NOT NULL,
    token_id        text,
    idempotency_key bytea,
    request_digest  bytea,
    status          text NOT NULL DEFAULT 'queued'
                    CHECK (status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    payload         jsonb NOT NULL,
    done            integer NOT NULL DEFAULT 0,
    total           integer NOT NULL,
    warnings        text[] NOT NULL,
    result          jsonb,
    error           jsonb,
    attempts        integer NOT NULL DEFAULT 0,  -- steps begun since one last ended well
    lease           integer NOT NULL DEFAULT 0,  -- steps begun in all, which tells the holder from an earlier one
    due_at          timestamptz NOT NULL DEFAULT now(),  -- while a step runs, the end of its lease
    run_ms          double precision NOT NULL DEFAULT 0,
    submitted_at    timestamptz NOT NULL DEFAULT now(),
    started_at      timestamptz,
    finished_at     timestamptz
);
CREATE UNIQUE INDEX jobs_by_key ON jobs (token_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX jobs_unfinished ON jobs (brain_id) WHERE finished_at IS NULL;
CREATE INDEX jobs_finished ON jobs (finished_at) WHERE finished_at IS NOT NULL;

-- When each brain last had a step, so that brains take turns.
CREATE TABLE turns (
    brain_id  bigint PRIMARY KEY,
    served_at timestamptz NOT NULL
);

-- The versions that a job must make searchable; afterwards, its result.
CREATE TABLE job_sources (
    job_id    text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position  integer NOT NULL,
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    version   integer NOT NULL,
    outcome   text NOT NULL,
    PRIMARY KEY (job_id, position)
);
CREATE INDEX job_sources_by_source ON job_sources (source_id);
