"""How a worker takes tasks: Celery's consumer and threads pool, made to follow an operator's commands."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from celery.concurrency.thread import TaskPool
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from recallq.wire.fleet import MAX_CONCURRENCY

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 0.5
STALLED_SECONDS = 10


class ResizablePool(TaskPool):
    """Threads are made as they are needed. `limit` is held by the prefetch count, so it can change while running."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.executor = ThreadPoolExecutor(MAX_CONCURRENCY, "task")

    def grow(self, n: int) -> None:
        """Flower and `celery control pool_grow` call this."""
        self.limit = max(1, min(self.limit + n, MAX_CONCURRENCY))

    def shrink(self, n: int) -> None:
        self.grow(-n)


@dataclass(frozen=True, slots=True)
class Subscription:
    """The queues to take tasks from, as of a command."""

    queues: frozenset[str]
    command: int


class QueueConsumer(Consumer):
    """Only Celery's event loop may touch the connection, so `subscribe` leaves a note, and the loop acts on it."""

    pool: ResizablePool
    hub: Any
    qos: Any
    task_consumer: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.changed = threading.Event()
        """Set when the next heartbeat has news."""
        self.consuming: list[str] = []
        self.subscription: Subscription | None = None
        """None until it is connected, and knows which queues are paused."""
        self.stopping = False
        self._wanted: Subscription | None = None
        self._turned_at: float | None = None

    @property
    def stalled(self) -> bool:
        """It is connected, but its event loop is stuck."""
        turned_at = self._turned_at
        return turned_at is not None and time.monotonic() - turned_at > STALLED_SECONDS

    def subscribe(self, subscription: Subscription) -> None:
        """From any thread."""
        if subscription != self._wanted:
            self._wanted = subscription
            if self._turned_at is not None:
                self.hub.call_soon(self._turn)

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery calls this on each connection, just before it begins to consume."""
        super().register_with_event_loop(hub)
        # Closing a broken connection, Kombu would hand the tasks in hand back through a client that it has already
        # thrown away, and that error would end the worker. Their leases see to those tasks.
        self.task_consumer.channel.qos.restore_at_shutdown = False
        self._consume(frozenset())
        self._turned_at = time.monotonic()
        hub.call_soon(self._turn)
        hub.call_repeatedly(1.0, self._turn)

    def on_close(self) -> None:
        self._turned_at, self.subscription, self.consuming = None, None, []
        self.changed.set()
        super().on_close()

    def stop(self) -> None:
        self.stopping = True
        super().stop()

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to 30 s, and the worker would be away that long after Redis is back."""

        def complain(_error: Exception, _pause: float) -> None:
            if not self.broker_connection_retry_attempt:
                log.error("Redis is unavailable; trying again until it is back")
            self.broker_connection_retry_attempt += 1

        pauses = {"interval_start": RECONNECT_SECONDS, "interval_step": 0, "interval_max": RECONNECT_SECONDS}
        conn.ensure_connection(complain, callback=maybe_shutdown, **pauses)
        self.first_connection_attempt, self.broker_connection_retry_attempt = False, 0
        return conn

    def _turn(self) -> None:
        if self._turned_at is None:
            return
        self._turned_at, wanted = time.monotonic(), self._wanted
        self.initial_prefetch_count = self.qos.value = self.pool.limit
        self.qos.update()
        # Only on a change, so that what was done with Celery's own `cancel_consumer` stands until the next.
        if wanted and (self.subscription is None or wanted.queues != self.subscription.queues):
            self._consume(wanted.queues)
        self.consuming = sorted(queue.name for queue in self.task_consumer.queues)
        if wanted != self.subscription:
            self.subscription = wanted
            self.changed.set()

    def _consume(self, queues: frozenset[str]) -> None:
        present = {queue.name for queue in self.task_consumer.queues}
        for queue in present - queues:
            self.cancel_task_queue(queue)
        for queue in queues - present:
            self.add_task_queue(queue)
