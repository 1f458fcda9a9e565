"""A real worker whose stages do nothing: the floor under every recall."""

import sys

from recallq_shared.jobs.runs.leases import StageOutput
from recallq_workers.runtime.stages.running import STAGES
from recallq_workers.runtime.worker import work

if __name__ == "__main__":
    STAGES.update(dict.fromkeys(STAGES, lambda _: StageOutput(b"")))
    STAGES["merge"] = lambda _: StageOutput(b'{"status":"no_match"}', rests_on=set())
    work(sys.argv[1].split(","))
