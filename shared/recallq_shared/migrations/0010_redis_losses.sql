-- What Redis held when it was last looked at. One row.
CREATE TABLE redis_seen (
    only_row           boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    at                 bigint NOT NULL,  -- in milliseconds, by Redis's clock
    unfinished_recalls integer NOT NULL
);

-- Each time that Redis was found to hold less than that.
CREATE TABLE redis_losses (
    last_seen_at       bigint PRIMARY KEY,
    noticed_at         timestamptz NOT NULL DEFAULT now(),
    unfinished_recalls integer NOT NULL,
    reported_lost      integer NOT NULL DEFAULT 0  -- jobs that have since been answered with `job_lost`
);
