"""How each queue is run. Their names are in `recallq.wire.queues`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from recallq.wire.queues import QUEUES
from recallq_shared.settings import settings

if TYPE_CHECKING:
    from celery import Celery


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueSpec:
    slots: int | None = None
    """A channel's limit of read slots, until an operator changes it. Other queues take none."""
    reads_at_once: bool = False
    """Its tasks begin by reading the database, so they take their read slot as they claim their stage."""
    uses_model: bool = False
    """Its workers load the embedding model when they start."""
    deadline_seconds: float = 10
    """A recall's default deadline is the longest of those of its stages."""
    stages_after: int = 0
    """The most stages that can follow one of these. A stage that may be dropped stops in time for them."""
    required: bool = True
    """The service is not ready without a worker for it. False for a queue that only some recalls ask for."""


SPECS = {
    "lexical": QueueSpec(slots=4, reads_at_once=True, stages_after=2),
    "semantic": QueueSpec(slots=4, uses_model=True, deadline_seconds=90, stages_after=2),
    "graph": QueueSpec(slots=2, reads_at_once=True, deadline_seconds=30, stages_after=1),
    "merge": QueueSpec(),
    "ingest": QueueSpec(uses_model=True),
}
RECALL_QUEUES = tuple(queue for queue in QUEUES if queue != "ingest")
INGEST_NICENESS = 4
"""The scheduling priority of a worker that only ingests: lower than that of recalls."""


class Controls(NamedTuple):
    """What an operator can change about a queue."""

    slots: int | None
    paused: bool


READ_CONTROLS = "SELECT name, slots, paused FROM queues"


def controls_of(rows: Iterable[tuple[Any, ...]]) -> dict[str, Controls]:
    """Each queue's controls, from the rows of `READ_CONTROLS`. A queue needs no row until an operator changes it."""
    stored = {name: Controls(slots, paused) for name, slots, paused in rows}
    return {queue: stored.get(queue, Controls(spec.slots, paused=False)) for queue, spec in SPECS.items()}


def task_name(queue: str) -> str:
    """Each queue has one task."""
    return f"recallq.{queue}"


def broker_url(redis_url: str) -> str:
    """Kombu spells a Unix socket, and its database number, otherwise than redis-py does."""
    parts = urlsplit(redis_url)
    if parts.scheme != "unix":
        return redis_url
    database = parse_qs(parts.query).get("db", ["0"])[0]
    return f"redis+socket://{parts.netloc}{parts.path}?virtual_host={database}"


def celery_app() -> "Celery":
    # The API only ever enqueues, from Lua, and is spared the import.
    from celery import Celery

    app = Celery("recallq", broker=broker_url(settings().redis_url))
    app.conf.update(
        task_routes={task_name(queue): {"queue": queue} for queue in QUEUES},
        task_default_queue="ingest",
        # Stages hand over through the run's record, and are timed there.
        task_ignore_result=True,
        worker_send_task_events=False,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        worker_disable_rate_limits=True,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        broker_connection_retry_on_startup=True,
        # A Redis that is full, or has just become a replica, is waited for like one that is down.
        broker_channel_error_retry=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            # Kombu's record of unacknowledged messages costs two round trips a task, and is not needed:
            # the sweepers send again whatever went down with a worker, or with Redis.
            "ack_emulation": False,
            # No message has a priority, and each step would be one more list to poll for each queue.
            "priority_steps": [0],
            "socket_connect_timeout": 3,
            "socket_keepalive": None if settings().redis_url.startswith("unix") else True,
        },
    )
    return app
