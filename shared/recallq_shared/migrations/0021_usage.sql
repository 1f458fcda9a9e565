-- `recallq.wire.usage.Usage` describes the columns.
CREATE TABLE usage (
    brain_id           bigint NOT NULL REFERENCES brains ON DELETE CASCADE,
    day                date NOT NULL,
    recalls            bigint NOT NULL,
    cache_hits         bigint NOT NULL,
    writes             bigint NOT NULL,
    embedding_tokens   bigint NOT NULL,
    rerank_tokens      bigint NOT NULL,
    chat_input_tokens  bigint NOT NULL,
    chat_output_tokens bigint NOT NULL,
    bytes_stored       bigint,  -- null until the day has ended and is measured
    PRIMARY KEY (brain_id, day)
);
CREATE INDEX usage_unmeasured ON usage (day) WHERE bytes_stored IS NULL;

-- The batches of counts that have been added, so that none is added twice.
CREATE TABLE usage_batches (
    id text COLLATE "C" PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX usage_batches_by_time ON usage_batches (at);
