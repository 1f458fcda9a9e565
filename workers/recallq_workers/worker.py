"""A worker process: Celery's threads pool on some of the queues."""

import os
import socket
from collections.abc import Callable, Sequence
from functools import partial

from celery import Celery, signals

from recallq_shared.logs import configure_logging
from recallq_shared.queues import QUEUES, RECALL_QUEUES, celery_app, task_name
from recallq_workers import embedding
from recallq_workers.background.steps import take_step
from recallq_workers.housekeeping import Housekeeping
from recallq_workers.stages import run_stage

RECALL_CONCURRENCY = 16
INGEST_CONCURRENCY = 2
INGEST_NICENESS = 10


def work(queues: Sequence[str], concurrency: int | None = None) -> None:
    """Serve the queues until SIGTERM, then finish the tasks in hand."""
    if unknown := set(queues) - set(QUEUES):
        raise ValueError(f"There is no queue {', '.join(sorted(unknown))}. The queues are {', '.join(QUEUES)}.")
    configure_logging()
    only_ingests = set(queues) == {"ingest"}
    if only_ingests:
        os.nice(INGEST_NICENESS)
    if {"semantic", "ingest"} & set(queues):
        embedding.warm()
    concurrency = concurrency or (INGEST_CONCURRENCY if only_ingests else RECALL_CONCURRENCY)
    name = f"{'-'.join(queues)}.{os.getpid()}@{socket.gethostname()}"
    housekeeping = Housekeeping(name, list(queues), concurrency)

    app = celery_app()
    for queue in RECALL_QUEUES:
        _register(app, queue, partial(run_stage, housekeeping, queue))
    _register(app, "ingest", partial(take_step, housekeeping))
    with housekeeping:
        app.Worker(
            hostname=name,
            queues=list(queues),
            pool_cls="threads",
            concurrency=concurrency,
            quiet=True,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            redirect_stdouts=False,
        ).start()


def _register(app: Celery, queue: str, action: Callable[..., None]) -> None:
    @app.task(name=task_name(queue), shared=False, lazy=False)
    def task(*arguments: str) -> None:
        action(*arguments)


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """Celery leaves logging alone if this signal has a receiver."""
