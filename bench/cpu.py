"""CPU time, which a busy machine distorts less than it does the clock."""

from contextlib import suppress

import psutil


def cpu_seconds() -> float:
    """Of this process and all under it: the API, the workers, PostgreSQL, Redis and any browser."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
