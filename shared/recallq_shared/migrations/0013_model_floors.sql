-- The similarity floor that was measured for each embedding model. It comes from fixed texts, and from no brain's.
CREATE TABLE model_floors (
    fingerprint    bytea PRIMARY KEY,
    min_similarity double precision NOT NULL
);
