"""A worker process: Celery's threads pool on some of the queues."""

import gc
import logging
import os
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from celery import Celery, signals
from celery.apps.worker import Worker
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state

from recallq.wire.fleet import MAX_CONCURRENCY
from recallq.wire.queues import QUEUES
from recallq_shared.jobs.queues import RECALL_QUEUES, SPECS, celery_app, task_name
from recallq_shared.telemetry import tracing
from recallq_shared.telemetry.logs import configure_logging
from recallq_workers import embedding
from recallq_workers.jobs.steps import take_step
from recallq_workers.runtime.consumer import QueueConsumer, ResizablePool
from recallq_workers.runtime.maintenance import Maintenance
from recallq_workers.runtime.stages.running import run_stage

log = logging.getLogger(__name__)

RECALL_CONCURRENCY = 16
INGEST_CONCURRENCY = 2
_ROLES = {frozenset(RECALL_QUEUES): "recall", frozenset(QUEUES): "all"}


def work(queues: Sequence[str], concurrency: int | None = None) -> None:
    """Serve the queues until SIGTERM, then finish the tasks in hand."""
    if unknown := set(queues) - set(QUEUES):
        raise ValueError(f"There is no queue {', '.join(sorted(unknown))}. The queues are {', '.join(QUEUES)}.")
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise ValueError(f"A worker's concurrency is 1 to {MAX_CONCURRENCY}. For more, start more workers.")
    configure_logging()
    tracing.configure("recallq-worker")
    only_ingests = set(queues) == {"ingest"}
    if any(SPECS[queue].uses_model for queue in queues):
        embedding.warm()
    concurrency = concurrency or (INGEST_CONCURRENCY if only_ingests else RECALL_CONCURRENCY)
    role = _ROLES.get(frozenset(queues)) or "-".join(queues)
    name = f"{role}.{os.getpid()}@{socket.gethostname()}"

    # One is about unpickling as root, and only JSON is accepted. The other is about a default that is not relied on.
    for needless in (SecurityWarning, CPendingDeprecationWarning):
        warnings.filterwarnings("ignore", category=needless)
    app = celery_app()
    app.conf.worker_consumer = QueueConsumer
    worker = _Worker(
        app=app,
        hostname=name,
        queues=list(queues),
        pool_cls=ResizablePool,
        concurrency=concurrency,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        redirect_stdouts=False,
    )
    maintenance = Maintenance(name, list(queues), worker.consumer)
    for queue in RECALL_QUEUES:
        _register(app, queue, partial(run_stage, maintenance, queue))
    _register(app, "ingest", partial(take_step, maintenance))
    log.info("the worker starts", extra={"worker": name, "concurrency": concurrency})
    _tune_interpreter()
    with maintenance:
        worker.start()
    log.info("the worker has stopped", extra={"worker": name})
    sys.exit(worker.exitcode)


class _Worker(Worker):
    consumer: QueueConsumer

    def install_platform_tweaks(self, worker: object) -> None:
        """Celery's own signal handlers print lines that are not JSON."""

        def drain(*_: object) -> None:
            state.should_stop = os.EX_OK  # type: ignore[assignment]
            # A second Ctrl-C does not wait.
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        signal.signal(signal.SIGTERM, drain)
        signal.signal(signal.SIGINT, drain)


def _tune_interpreter() -> None:
    # What was loaded at the start lives for good, and need not be walked by each collection.
    gc.freeze()
    gc.set_threshold(20_000)
    # Otherwise a task waits 5 ms for the GIL after each round trip, whenever another is computing.
    sys.setswitchinterval(0.001)


def _register(app: Celery, queue: str, action: Callable[..., None]) -> None:
    @app.task(name=task_name(queue), shared=False, lazy=False)
    def task(*arguments: str) -> None:
        action(*arguments)


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """Celery leaves logging alone if this signal has a receiver."""
