-- The files that a job must read; afterwards, its result.
CREATE TABLE uploads (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id   text COLLATE "C" NOT NULL REFERENCES jobs ON DELETE CASCADE,
    brain_id bigint NOT NULL,
    name     text COLLATE "C" NOT NULL,
    scope    jsonb NOT NULL,
    terms    jsonb,                         -- its labels and its writer
    content  bytea,                         -- both are null once it has been read,
    report   jsonb,                         -- and this is null until then
    erased   bytea[] NOT NULL DEFAULT '{}'  -- digests of the sources and users erased while it waited
);
ALTER TABLE uploads ALTER content SET STORAGE EXTERNAL;
CREATE INDEX uploads_by_job ON uploads (job_id, id);
CREATE INDEX uploads_by_name ON uploads (name, brain_id);
CREATE INDEX uploads_by_user ON uploads ((scope ->> 'user_id'), brain_id);
CREATE INDEX uploads_unread ON uploads (brain_id) WHERE report IS NULL;

-- The file that each source was last read from.
CREATE TABLE file_sources (
    source_id bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    brain_id  bigint NOT NULL,
    file      text COLLATE "C" NOT NULL,
    digest    text NOT NULL,     -- of the file's bytes and labels
    version   integer NOT NULL,  -- that the file gave
    siblings  integer NOT NULL   -- how many sources the file gave in all
);
CREATE INDEX file_sources_by_file ON file_sources (brain_id, file);

-- The vectors of a model that is to take over, or has been replaced.
ALTER TABLE spaces ADD replaced_at timestamptz;
