ALTER TABLE jobs
    ADD trace     jsonb NOT NULL DEFAULT '{}',               -- the submit's trace context, where tracing is on
    ADD reported  timestamptz NOT NULL DEFAULT '-infinity',  -- the last `finished_at` that was logged and counted
    ADD dismissed boolean NOT NULL DEFAULT false;            -- an operator has seen its failure, and let it be

-- An erasure of what the job made, or a claim that was refused to its waiting caller, is no matter for an operator.
ALTER TABLE jobs ADD dead boolean GENERATED ALWAYS AS (
    status = 'failed' AND NOT dismissed
    AND (error ->> 'status' = '410' OR (kind = 'claim' AND error ->> 'status' LIKE '4%')) IS NOT TRUE
) STORED;

CREATE INDEX jobs_by_time ON jobs (submitted_at, id);
CREATE INDEX jobs_failed ON jobs (submitted_at, id) WHERE status = 'failed';
CREATE INDEX jobs_dead ON jobs (submitted_at, id) WHERE dead;
CREATE INDEX jobs_unreported ON jobs (finished_at) WHERE finished_at <> reported;
