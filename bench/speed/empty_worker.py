"""A real worker whose stages do nothing: the floor under every recall."""

import sys

from recallq_workers.assignment import Output
from recallq_workers.stages import STAGES
from recallq_workers.worker import work

if __name__ == "__main__":
    STAGES.update(dict.fromkeys(STAGES, lambda _: Output(b'{"status":"no_match"}')))
    work(sys.argv[1].split(","))
