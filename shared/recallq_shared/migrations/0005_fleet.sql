ALTER TABLE jobs
    ADD trace     jsonb NOT NULL DEFAULT '{}',     -- the submit's trace context, where tracing is on
    ADD reported  boolean NOT NULL DEFAULT false,  -- its end has been logged and counted
    ADD dismissed boolean NOT NULL DEFAULT false;  -- an operator has seen its failure, and let it be

CREATE INDEX jobs_by_time ON jobs (submitted_at, id);
CREATE INDEX jobs_failed ON jobs (submitted_at, id) WHERE status = 'failed';
CREATE INDEX jobs_unreported ON jobs (finished_at) WHERE finished_at IS NOT NULL AND NOT reported;
