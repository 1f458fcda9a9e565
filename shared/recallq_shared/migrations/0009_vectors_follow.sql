-- Items that can be found by their words, and still lack a vector in the space that serves.
CREATE TABLE unembedded (
    brain_id    bigint NOT NULL,
    item_id     integer NOT NULL,
    source_id   bigint,
    snapshot_id bigint,
    taken_by    text COLLATE "C",  -- the job that last set out to embed it; others leave it while that job runs
    refused_at  timestamptz,       -- when the embedding service last refused this very text
    PRIMARY KEY (brain_id, item_id),
    FOREIGN KEY (brain_id, item_id) REFERENCES items ON DELETE CASCADE
);
CREATE INDEX unembedded_by_source ON unembedded (source_id, item_id) WHERE source_id IS NOT NULL;
CREATE INDEX unembedded_by_snapshot ON unembedded (snapshot_id, item_id) WHERE snapshot_id IS NOT NULL;

ALTER TABLE jobs
    ADD lane    text COLLATE "C" NOT NULL DEFAULT '',  -- which of a worker's threads take its next step
    ADD waiting jsonb,                                 -- the problem that its last step met, if it will try again
    ADD waits   integer NOT NULL DEFAULT 0,            -- steps in a row that met an outage
    ADD bytes   bigint NOT NULL DEFAULT 0;             -- of the request that submitted it
CREATE INDEX jobs_by_lane ON jobs (lane) WHERE finished_at IS NULL;
