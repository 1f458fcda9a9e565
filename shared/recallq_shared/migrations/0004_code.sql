-- What extractors published -------------------------------------------------

CREATE TABLE snapshots (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id    bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    repository  text COLLATE "C" NOT NULL,
    key         text COLLATE "C" NOT NULL,  -- the ID that callers see: a digest of all that was sent
    revision    text NOT NULL,
    scope       jsonb NOT NULL,
    trusted     boolean NOT NULL,
    coverage    jsonb NOT NULL,
    files       integer NOT NULL,
    symbols     integer NOT NULL,
    relations   integer NOT NULL,
    left_out    integer NOT NULL,            -- files that were skipped or did not parse
    indexed     integer NOT NULL DEFAULT 0,  -- how many of its files, in the order of their paths, have their items
    published   boolean NOT NULL DEFAULT false,
    occurred_at timestamptz,
    created_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (brain_id, repository, key)
);

-- A snapshot that is sent again becomes its repository's newest again, as after a revert.
CREATE TABLE publications (
    snapshot_id bigint NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    epoch       bigint NOT NULL,
    PRIMARY KEY (snapshot_id, epoch)
);

CREATE TABLE code_files (
    snapshot_id bigint NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    position    integer NOT NULL,
    path        text COLLATE "C" NOT NULL,
    size        integer NOT NULL,  -- of its text, in bytes
    body        bytea NOT NULL,    -- the file as it was published, in JSON under zlib
    PRIMARY KEY (snapshot_id, position),
    UNIQUE (snapshot_id, path)
);
ALTER TABLE code_files ALTER body SET STORAGE EXTERNAL;

-- Files that wait for the snapshot that they belong to.
CREATE TABLE code_parts (
    brain_id   bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    repository text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    path       text COLLATE "C" NOT NULL,
    body       bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (brain_id, repository, id, path)
);
CREATE INDEX code_parts_expiring ON code_parts (expires_at);

CREATE TABLE manifests (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id    bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    key         text COLLATE "C" NOT NULL,
    environment text COLLATE "C" NOT NULL,
    size        integer NOT NULL,  -- how many snapshots it listed, before any was erased
    from_epoch  bigint NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (brain_id, key),
    UNIQUE (brain_id, environment, from_epoch)
);

CREATE TABLE manifest_entries (
    manifest_id bigint NOT NULL REFERENCES manifests ON DELETE CASCADE,
    snapshot_id bigint NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    state       text NOT NULL CHECK (state IN ('committed', 'desired', 'observed')),
    PRIMARY KEY (manifest_id, snapshot_id)
);
CREATE INDEX manifest_entries_by_snapshot ON manifest_entries (snapshot_id);

-- The graphs, which can be derived again ---------------------------------------
-- The transaction that adds a snapshot's new generation deletes its old one, so a reader only ever sees one.

CREATE TABLE code_graphs (
    snapshot_id bigint PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
    generation  integer NOT NULL,
    analyser    integer NOT NULL,
    items       int4multirange NOT NULL,
    programs    int4multirange NOT NULL,  -- the items of files that have symbols or relations; the rest are prose
    damaged     boolean NOT NULL DEFAULT false,
    verified_at timestamptz
);

-- A fact is known by the ID of its first item.
CREATE TABLE code_edges (
    snapshot_id bigint NOT NULL,
    generation  integer NOT NULL,
    start       integer NOT NULL,
    via         integer NOT NULL,  -- the item of `start` that holds the line
    line        integer NOT NULL,
    target      integer,
    relation    text NOT NULL,
    external    text COLLATE "C"   -- in place of a target: a name that another snapshot may provide
);
CREATE INDEX code_edges_by_start ON code_edges (snapshot_id, start);
CREATE INDEX code_edges_by_target ON code_edges (snapshot_id, target, via) WHERE target IS NOT NULL;
CREATE INDEX code_edges_by_external ON code_edges (snapshot_id, external, via) WHERE external IS NOT NULL;

CREATE TABLE code_names (
    snapshot_id bigint NOT NULL,
    generation  integer NOT NULL,
    fact        integer NOT NULL,
    provided    boolean NOT NULL,  -- to other snapshots; if not, it is a key by which prose names the fact
    name        text COLLATE "C" NOT NULL
);
CREATE INDEX code_names_by_fact ON code_names (snapshot_id, fact);
CREATE INDEX code_names_by_name ON code_names (snapshot_id, name, fact);

-- A foreign key would make a build hold its snapshot's row while it waits for the brain's, and an erasure the reverse.
CREATE FUNCTION delete_code_graph() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM code_edges WHERE snapshot_id = OLD.id;
    DELETE FROM code_names WHERE snapshot_id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER deletes_graph AFTER DELETE ON snapshots FOR EACH ROW EXECUTE FUNCTION delete_code_graph();

-- The planner's statistics would go on quoting what was erased.
ALTER TABLE snapshots ALTER coverage SET STATISTICS 0, ALTER revision SET STATISTICS 0;
ALTER TABLE code_files ALTER path SET STATISTICS 0, ALTER body SET STATISTICS 0;
ALTER TABLE code_parts ALTER path SET STATISTICS 0, ALTER body SET STATISTICS 0;
ALTER TABLE code_edges ALTER external SET STATISTICS 0;
ALTER TABLE code_names ALTER name SET STATISTICS 0;

-- The knowledge graph's generations --------------------------------------------

ALTER TABLE brains ADD damaged boolean NOT NULL DEFAULT false, ADD verified_at timestamptz;

-- The generation that is being built beside the one that serves, or that was built last.
CREATE TABLE rebuilds (
    brain_id   bigint PRIMARY KEY REFERENCES brains ON DELETE CASCADE,
    job_id     text COLLATE "C" NOT NULL,
    generation integer NOT NULL,
    language   text NOT NULL,
    last_item  integer NOT NULL
);
