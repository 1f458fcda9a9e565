"""The queues, and the Celery app that consumes them."""

from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from recallq_shared.settings import settings

if TYPE_CHECKING:
    from celery import Celery

CHANNEL_QUEUES = ("lexical", "semantic", "graph")
RECALL_QUEUES = (*CHANNEL_QUEUES, "merge")
QUEUES = (*RECALL_QUEUES, "ingest")
INGEST_NICENESS = 4
"""Of a worker that only ingests."""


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
