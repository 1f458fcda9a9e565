"""A worker process: it runs the tasks of some of the queues, on a pool of threads."""

import gc
import logging
import os
import socket
import sys
from collections.abc import Sequence
from functools import partial

from recallq.wire.fleet import MAX_CONCURRENCY
from recallq.wire.queues import QUEUES
from recallq_shared.jobs.queues import RECALL_QUEUES, SPECS
from recallq_shared.telemetry import tracing
from recallq_shared.telemetry.logs import configure_logging
from recallq_shared.text import DEFAULT_LANGUAGE, frequencies
from recallq_workers import embedding
from recallq_workers.jobs.scheduler import Scheduler
from recallq_workers.runtime.celery_adapter import CeleryWorker
from recallq_workers.runtime.maintenance import Maintenance
from recallq_workers.runtime.stages.sharing import SharedThreads

log = logging.getLogger(__name__)

RECALL_CONCURRENCY = 16
INGEST_CONCURRENCY = 3
_ROLES = {frozenset(RECALL_QUEUES): "recall", frozenset(QUEUES): "all"}


def work(queues: Sequence[str], concurrency: int | None = None) -> None:
    """Serve the queues until SIGTERM, then finish the tasks that have begun."""
    if unknown := set(queues) - set(QUEUES):
        raise ValueError(f"There is no queue {', '.join(sorted(unknown))}. The queues are {', '.join(QUEUES)}.")
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise ValueError(f"A worker's concurrency is 1 to {MAX_CONCURRENCY}. For more, start more workers.")
    configure_logging()
    tracing.configure("recallq-worker")
    only_ingests = set(queues) == {"ingest"}
    if any(SPECS[queue].uses_model for queue in queues):
        embedding.warm()
    frequencies.warm(DEFAULT_LANGUAGE)
    concurrency = concurrency or (INGEST_CONCURRENCY if only_ingests else RECALL_CONCURRENCY)
    role = _ROLES.get(frozenset(queues)) or "-".join(queues)
    name = f"{role}.{os.getpid()}@{socket.gethostname()}"

    worker = CeleryWorker(name, queues, concurrency)
    maintenance = Maintenance(name, list(queues), worker.consumer)
    threads = SharedThreads(maintenance)
    for queue in RECALL_QUEUES:
        worker.handle(queue, partial(threads.run, queue))
    scheduler = Scheduler(maintenance)
    worker.handle("ingest", scheduler.take_step)
    log.info("the worker starts", extra={"worker": name, "concurrency": concurrency})
    _tune_interpreter()
    with maintenance:
        exit_code = worker.run()
        scheduler.finish()
    log.info("the worker has stopped", extra={"worker": name})
    sys.exit(exit_code)


def _tune_interpreter() -> None:
    # Objects from start-up are never freed, so the garbage collector need not walk them.
    gc.freeze()
    gc.set_threshold(20_000)
    # Otherwise a task waits 5 ms for the GIL after each round trip, whenever another is computing.
    sys.setswitchinterval(0.001)
