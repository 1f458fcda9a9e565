"""The only module that imports Celery, and so the one to check when Celery is upgraded.

It relies on these insides of Celery and Kombu 5.7, for which they have no public interface:

- `Consumer`'s hooks and prefetch count, to change queues and concurrency while running, and to reconnect quickly;
- `Worker.install_platform_tweaks` and `celery.worker.state`, to stop on a signal without printing, and to count tasks;
- the envelope of a message in Redis, which `recallq_shared/jobs/celery_message.lua` writes.
"""

import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from celery import Celery, signals
from celery.apps.worker import Worker
from celery.concurrency.thread import TaskPool
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state
from celery.worker.consumer import Consumer
from redis import ConnectionPool

from recallq.wire.fleet import MAX_CONCURRENCY
from recallq_shared import keepalive
from recallq_shared.jobs.broker import key
from recallq_shared.jobs.sentinel import sentinels_in
from recallq_shared.settings import settings

log = logging.getLogger(__name__)

_QUEUE_PREFIX = key("queue:")
"""As in `celery_message.lua`."""
RECONNECT_SECONDS = 0.5
STALLED_SECONDS = 10
_TRANSPORT_OPTIONS = ("client_name", "health_check_interval", "socket_connect_timeout")
"""Those of a Redis URL's options that also suit a connection which waits for messages."""


class CeleryWorker:
    """A Celery worker on a pool of threads. It takes no task until its `consumer` is given a subscription."""

    def __init__(self, name: str, queues: Sequence[str], concurrency: int) -> None:
        # One is about unpickling as root, and only JSON is accepted. The other is about a default that stays in use.
        for needless in (SecurityWarning, CPendingDeprecationWarning):
            warnings.filterwarnings("ignore", category=needless)
        self._app = celery_app(settings().redis_url)
        self._worker = _QuietWorker(
            app=self._app,
            hostname=name,
            queues=[_QUEUE_PREFIX + queue for queue in queues],
            pool_cls=_ResizablePool,
            # Threads are made only as they are needed. The prefetch count limits how many run, and it can change.
            concurrency=MAX_CONCURRENCY,
            quiet=True,
            without_mingle=True,
            without_gossip=True,
        )
        self.consumer = self._worker.consumer
        self.consumer.concurrency = concurrency

    def handle(self, queue: str, action: Callable[..., None]) -> None:
        """Call `action` for each message on a queue. Each queue has one task, named as in `celery_message.lua`."""

        @self._app.task(name=f"recallq.{queue}", shared=False, lazy=False)
        def task(*arguments: object) -> None:
            action(*arguments)

    def run(self) -> int | None:
        """Take tasks until SIGTERM or Ctrl-C, finish those that have begun, and return the exit code."""
        self._worker.start()
        exit_code: int | None = self._worker.exitcode
        return exit_code


def celery_app(redis_url: str) -> Celery:
    """The URL means what it means to redis-py, which the rest of recallq connects with."""
    app, options = Celery("recallq", broker=broker_url(redis_url)), _options_of(redis_url)
    sentinels = sentinels_in(redis_url)
    # Unless it is told otherwise, Kombu verifies no certificate.
    tls = {"ssl_cert_reqs": "required"} | {name: value for name, value in options.items() if name.startswith("ssl_")}
    app.conf.update(
        broker_use_ssl=redis_url.startswith("rediss") and tls,
        worker_consumer=QueueConsumer,
        # Stages hand their output over through the run's record in Redis.
        task_ignore_result=True,
        # A running task counts against the prefetch count, so that count is the worker's concurrency.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        # A Redis that is full, or has just become a replica, is waited for like one that is down.
        broker_channel_error_retry=True,
        broker_transport_options={
            # Kombu's record of unacknowledged messages costs two round trips a task, and is not needed:
            # the sweepers send again whatever went down with a worker, or with Redis.
            "ack_emulation": False,
            # No message has a priority, and each step would be one more list to poll for each queue.
            "priority_steps": [0],
            "socket_connect_timeout": 3,
            **({} if "path" in options else keepalive.REDIS_OPTIONS),
            **{name: options[name] for name in _TRANSPORT_OPTIONS if name in options},
            **({"master_name": sentinels.name, "sentinel_kwargs": sentinels.options} if sentinels else {}),
        },
    )
    return app


def broker_url(redis_url: str) -> str:
    """Kombu spells a Unix socket and a database's number differently, and fails on redis-py's other options."""
    options = _options_of(redis_url)
    user, password = (quote(options.get(name) or "", safe="") for name in ("username", "password"))
    login, database = f"{user}:{password}@" if user or password else "", options.get("db", 0)
    if sentinels := sentinels_in(redis_url):
        hosts = ((f"[{host}]" if ":" in host else host, port) for host, port in sentinels.addresses)
        return ";".join(f"sentinel://{login}{host}:{port}/{database}" for host, port in hosts)
    parts = urlsplit(redis_url)
    if parts.scheme == "unix":
        return f"redis+socket://{login}{parts.path}?virtual_host={database}"
    return f"{parts.scheme}://{login}{parts.netloc.rpartition('@')[2]}/{database}"


def _options_of(redis_url: str) -> dict[str, Any]:
    sentinels = sentinels_in(redis_url)
    return sentinels.primary_options if sentinels else ConnectionPool.from_url(redis_url).connection_kwargs


@dataclass(frozen=True, slots=True)
class Subscription:
    queues: frozenset[str]
    """The queues to take tasks from."""
    command: int
    """The number of the latest `WorkerCommand` that this takes into account."""


def _queues_of(subscription: Subscription | None) -> frozenset[str]:
    return subscription.queues if subscription else frozenset()


class QueueConsumer(Consumer):
    """Only Celery's event loop may touch the connection, so `subscribe` notes what is wanted, and the loop does it."""

    pool: "_ResizablePool"
    hub: Any
    qos: Any
    task_consumer: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.changed = threading.Event()
        """Set when there is something new to report in a heartbeat."""
        self.consuming: list[str] = []
        self.subscription: Subscription | None = None
        """The one in effect. None unless the worker is connected, and can read which queues are paused."""
        self.stopping = False
        self._wanted: Subscription | None = None
        self._applied_at: float | None = None
        """When the event loop last ran `_apply`. None while there is no connection."""

    @property
    def concurrency(self) -> int:
        return self.pool.limit

    @concurrency.setter
    def concurrency(self, tasks: int) -> None:
        self.pool.limit = tasks

    @property
    def tasks_taken(self) -> int:
        return state.all_total_count[0]

    @property
    def stalled(self) -> bool:
        """It is connected, but its event loop is stuck."""
        applied_at = self._applied_at
        return applied_at is not None and time.monotonic() - applied_at > STALLED_SECONDS

    def subscribe(self, subscription: Subscription | None) -> None:
        """With None, it takes no tasks until the next. Any thread may call this."""
        if subscription != self._wanted:
            self._wanted = subscription
            if self._applied_at is not None:
                self.hub.call_soon(self._apply)

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery calls this on each connection, just before it begins to consume."""
        super().register_with_event_loop(hub)
        # When it closes a broken connection, Kombu would put the running tasks back through a client that it has
        # already thrown away, and that error would end the worker. Their leases cover those tasks.
        self.task_consumer.channel.qos.restore_at_shutdown = False
        self._consume(frozenset())
        self._applied_at = time.monotonic()
        hub.call_soon(self._apply)
        hub.call_repeatedly(1.0, self._apply)

    def on_close(self) -> None:
        self._applied_at, self.subscription, self.consuming = None, None, []
        self.changed.set()
        super().on_close()

    def stop(self) -> None:
        self.stopping = True
        super().stop()

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to 30 s and have no setting, so a worker could be away that long after Redis."""

        def complain(_error: Exception, _pause: float) -> None:
            if not self.broker_connection_retry_attempt:
                log.error("Redis is unavailable; trying again until it is back")
            self.broker_connection_retry_attempt += 1

        pauses = {"interval_start": RECONNECT_SECONDS, "interval_step": 0, "interval_max": RECONNECT_SECONDS}
        conn.ensure_connection(complain, callback=state.maybe_shutdown, **pauses)
        self.first_connection_attempt, self.broker_connection_retry_attempt = False, 0
        return conn

    def _apply(self) -> None:
        """Put the wanted concurrency and subscription into effect."""
        if self._applied_at is None:
            return
        self._applied_at, wanted = time.monotonic(), self._wanted
        self.initial_prefetch_count = self.qos.value = self.concurrency
        self.qos.update()
        # Only on a change, so that an operator's `celery control cancel_consumer` is not undone a second later.
        if (queues := _queues_of(wanted)) != _queues_of(self.subscription):
            self._consume(queues)
        self.consuming = sorted(self._consumed())
        if wanted != self.subscription:
            self.subscription = wanted
            self.changed.set()

    def _consumed(self) -> set[str]:
        return {queue.name.removeprefix(_QUEUE_PREFIX) for queue in self.task_consumer.queues}

    def _consume(self, queues: frozenset[str]) -> None:
        present = self._consumed()
        for queue in present - queues:
            self.cancel_task_queue(_QUEUE_PREFIX + queue)
        for queue in queues - present:
            self.add_task_queue(_QUEUE_PREFIX + queue)


class _ResizablePool(TaskPool):
    """Flower and `celery control pool_grow` call these methods, which Celery's pool of threads lacks."""

    limit: int

    def grow(self, n: int) -> None:
        self.limit = max(1, min(self.limit + n, MAX_CONCURRENCY))

    def shrink(self, n: int) -> None:
        self.grow(-n)


class _QuietWorker(Worker):
    consumer: QueueConsumer

    def install_platform_tweaks(self, worker: object) -> None:
        """Celery's own signal handlers print lines that are not JSON."""

        def drain(*_: object) -> None:
            state.should_stop = os.EX_OK  # type: ignore[assignment]
            # A second Ctrl-C does not wait.
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        signal.signal(signal.SIGTERM, drain)
        signal.signal(signal.SIGINT, drain)


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """Celery leaves logging, and the standard streams, alone if this signal has a receiver."""
