"""How many workers `recallq up` starts, from the cores and memory that it may use."""

import math
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from recallq_deploy.services import LOCAL_WORKERS, Worker

GIB = 2**30
CORES_A_PAIR = 3
"""Two for a pair of recall workers, and one for the work that they cause in the API, PostgreSQL and Redis."""
MEMORY_A_PAIR = 3 * GIB
"""With full mirrors a pair takes about 1.7 GiB. The rest is left to PostgreSQL, ingestion and other programs."""
MAX_PAIRS = 3
"""More would wait for the one API process and the one Redis."""
LEAST_MEMORY_FOR_A_PAIR = 2 * GIB


class Machine(NamedTuple):
    cores: int
    memory: int
    """In bytes."""


def this_machine(cgroup: Path = Path("/sys/fs/cgroup")) -> Machine:
    """In a container, no more than its limits. A limit that is not set reads `max`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    with suppress(OSError, ValueError):
        memory = min(memory, int((cgroup / "memory.max").read_text()))
    return Machine(cores, memory)


def workers_for(machine: Machine) -> tuple[Worker, ...]:
    *pair, ingest = LOCAL_WORKERS
    if machine.cores < 2 or machine.memory < LEAST_MEMORY_FOR_A_PAIR:
        return pair[0], ingest
    pairs = min(machine.cores // CORES_A_PAIR, machine.memory // MEMORY_A_PAIR, MAX_PAIRS)
    further = (replace(pair[0], name=f"recall-{number}") for number in range(3, 2 * pairs + 1))
    return *pair, *further, ingest
