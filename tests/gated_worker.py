"""A real worker whose stages wait at gates: `python -m tests.gated_worker FOLDER ARGUMENT...`.

A stage that finds a file of its name in the folder renames it to NAME.held, and waits until that is gone. If the file
says `fail`, the stage then fails as if the database had.
"""

import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psycopg

from recallq_deploy.__main__ import main
from recallq_workers.runtime.stages.running import STAGES


def gated(gate, work, stage):
    with suppress(FileNotFoundError):
        fails, held = gate.read_text() == "fail", gate.rename(gate.with_suffix(".held"))
        while held.exists():
            time.sleep(0.01)
        if fails:
            raise psycopg.OperationalError
    return work(stage)


if __name__ == "__main__":
    folder = Path(sys.argv.pop(1))
    STAGES.update({name: partial(gated, folder / name, work) for name, work in STAGES.items()})
    main()
