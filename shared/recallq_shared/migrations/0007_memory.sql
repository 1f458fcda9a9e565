-- No column here rewrites or scans its table, and each has a default that an earlier release can leave to itself.

-- Transcripts ----------------------------------------------------------------

ALTER TABLE messages
    ADD role       text,     -- null where `speaker` says it
    ADD tools_from integer,  -- the byte of `text` at which its tool calls and results begin
    ADD metadata   jsonb;
ALTER TABLE messages ALTER role SET STATISTICS 0, ALTER metadata SET STATISTICS 0;

-- Standing facts -------------------------------------------------------------

ALTER TABLE versions ADD standing boolean NOT NULL DEFAULT false;
ALTER TABLE items ADD standing boolean NOT NULL DEFAULT false;
ALTER TABLE claim_revisions ADD standing boolean NOT NULL DEFAULT false;
