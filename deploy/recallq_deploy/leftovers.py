"""Children of a supervisor that was killed, which the next one must see gone before it starts its own.

On Linux they have been told to stop already, but PostgreSQL may still be writing. Elsewhere nobody has told them.
"""

import contextlib
import json
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from recallq.atomic_files import replace_file
from recallq_deploy.process import Process

_PATIENCE = 30


def record(file: Path, processes: Iterable[Process]) -> None:
    children = []
    for process in processes:
        if process.running:
            # The creation time tells our child from another process that was given its ID later.
            born = psutil.Process(process.pid).create_time()
            children.append((process.pid, born, process.command.orphan_signal))
    replace_file(file, json.dumps(children).encode())


def end(file: Path) -> None:
    try:
        children = json.loads(file.read_text())
    except (FileNotFoundError, ValueError):
        return
    found = []
    for pid, born, orphan_signal in children:
        with contextlib.suppress(psutil.Error):
            if (child := psutil.Process(pid)).create_time() == born:
                child.send_signal(orphan_signal)
                found.append(child)
    deadline = time.monotonic() + _PATIENCE
    for child in found:
        with contextlib.suppress(psutil.Error):
            while child.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    child.kill()
                    break
                time.sleep(0.02)
