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

-- Extraction -----------------------------------------------------------------

ALTER TABLE messages ADD extracted boolean NOT NULL DEFAULT false;  -- a model has read it
ALTER TABLE claims
    ADD multi_valued boolean NOT NULL DEFAULT false,
    ADD replaces     text[] NOT NULL DEFAULT '{}';  -- the keys of the claims that it takes the place of

-- A brain's policy, and what its model has done so far.
CREATE TABLE extraction (
    brain_id         bigint PRIMARY KEY REFERENCES brains ON DELETE CASCADE,
    model            text,  -- null while extraction is off
    needs_review     boolean NOT NULL,
    wait_seconds     double precision NOT NULL,
    calls            bigint NOT NULL DEFAULT 0,
    input_tokens     bigint NOT NULL DEFAULT 0,
    output_tokens    bigint NOT NULL DEFAULT 0,
    messages_read    bigint NOT NULL DEFAULT 0,
    messages_failed  bigint NOT NULL DEFAULT 0,
    claims_kept      bigint NOT NULL DEFAULT 0,
    claims_discarded bigint NOT NULL DEFAULT 0,
    error            jsonb,                       -- of the last call
    outages          integer NOT NULL DEFAULT 0,  -- calls in a row that the endpoint did not take
    paused_until     timestamptz NOT NULL DEFAULT '-infinity'
);

-- The conversations with messages that are still to be read: those from one position up to, but not at, another.
CREATE TABLE extraction_queue (
    source_id     bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    brain_id      bigint NOT NULL,
    base          integer NOT NULL,
    next_position integer NOT NULL,
    end_position  integer NOT NULL,
    is_backfill   boolean NOT NULL,
    due_at        timestamptz NOT NULL,       -- during a call, when it counts as lost
    call_id       uuid,                       -- written before the call is made, so that no other worker makes it too
    calls         integer NOT NULL DEFAULT 0  -- for its next batch, that may have been paid for
);
CREATE INDEX extraction_queue_in_order ON extraction_queue (brain_id, is_backfill, due_at);
CREATE INDEX extraction_queue_calling ON extraction_queue (brain_id) WHERE call_id IS NOT NULL;

-- What a model has answered, until it is stored as a claim. Each goes with the message that it quotes.
CREATE TABLE extraction_proposals (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    brain_id  bigint NOT NULL,
    source_id bigint NOT NULL,
    base      integer NOT NULL,
    position  integer NOT NULL,
    model     text NOT NULL,
    proposal  jsonb NOT NULL,
    FOREIGN KEY (source_id, base, position) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX extraction_proposals_by_message ON extraction_proposals (source_id, base, position);
CREATE INDEX extraction_proposals_in_order ON extraction_proposals (brain_id, id);
ALTER TABLE extraction_proposals ALTER proposal SET STATISTICS 0;
