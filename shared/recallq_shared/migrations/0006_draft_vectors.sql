-- The vectors of a source that takes several steps to embed. They move to `vectors` when it is published.
CREATE TABLE draft_vectors (
    source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    space_id  bigint NOT NULL,
    digest    bytea NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (source_id, space_id, digest)
);
