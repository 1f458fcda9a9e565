"""A worker's work between tasks: renewing its leases, following orders, showing that it lives, and sweeping."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Self

import psutil
import psycopg
import redis
from celery.worker import state as celery_state

from recallq.wire.fleet import WorkerState
from recallq_shared.jobs import heartbeats, orders
from recallq_shared.jobs.runs import upkeep
from recallq_shared.settings import settings
from recallq_shared.storage.database import primary
from recallq_workers.jobs import sweeps
from recallq_workers.runtime import endings
from recallq_workers.runtime.intake import Course, Intake

log = logging.getLogger(__name__)
OUTAGES = (psycopg.OperationalError, redis.RedisError)


class Housekeeping:
    def __init__(self, name: str, queues: list[str], intake: Intake) -> None:
        self.name, self._queues, self._intake = name, queues, intake
        self._slots: dict[str, int] = {}
        self._draining, self._order = False, 0
        self._renewals: set[Callable[[], object]] = set()
        self._process, self._version, self._started_at = psutil.Process(), version("recallq"), time.time()
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        # A thread each, so that an outage of one server does not hold up what needs only the other.
        self._start(self._follow_orders, 0.25)
        self._start(self._renew, 1.0)
        self._start(upkeep.sweep, 0.25)
        self._start(endings.report_recalls, 0.5)
        if "ingest" in self._queues:
            self._start(sweeps.sweep, 1.0)
            self._start(endings.report_durable_jobs, 1.0)
        self._heart = self._start(self._beat, 1.0, sooner=self._intake.changed)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._intake.changed.set()
        self._heart.join()
        with suppress(*OUTAGES):
            heartbeats.leave(self.name)

    @contextmanager
    def renewing(self, renew: Callable[[], object]) -> Iterator[None]:
        """Call `renew` every second while a task runs."""
        self._renewals.add(renew)
        try:
            yield
        finally:
            self._renewals.discard(renew)

    def slot_limit(self, queue: str) -> int:
        return self._slots[queue]

    def _start(
        self, chore: Callable[[], None], seconds: float, sooner: threading.Event | None = None
    ) -> threading.Thread:
        def repeat() -> None:
            failing = False
            while not self._stopping.is_set():
                try:
                    chore()
                    failing = False
                except Exception:
                    if not failing:
                        log.exception("a chore failed", extra={"chore": chore.__name__})
                    failing = True
                (sooner or self._stopping).wait(seconds)

        thread = threading.Thread(target=repeat, name=chore.__name__, daemon=True)
        thread.start()
        return thread

    def _renew(self) -> None:
        for renew in list(self._renewals):
            with suppress(*OUTAGES):
                renew()

    def _follow_orders(self) -> None:
        for order in orders.receive(1.0):
            if order:
                self._note(order)
            with primary().connection() as connection:
                controls = connection.execute("SELECT name, slots, paused FROM queues").fetchall()
            self._slots = {name: slots for name, slots, _ in controls if slots}
            upkeep.set_window(max(self._slots.values()))
            open_queues = {name for name, _, paused in controls if not (paused or self._draining)}
            self._intake.steer(Course(frozenset(open_queues.intersection(self._queues)), self._order))

    def _note(self, order: orders.Order) -> None:
        self._order = max(self._order, order.number)
        if order.worker == self.name:
            self._intake.pool.limit = order.concurrency or self._intake.pool.limit
            self._draining = self._draining if order.draining is None else order.draining
            log.info("orders changed", extra={"concurrency": self._intake.pool.limit, "draining": self._draining})

    def _beat(self) -> None:
        intake = self._intake
        intake.changed.clear()
        if intake.stalled:
            return
        # Also while Redis is down: restarting the worker would not mend that.
        if alive_file := settings().alive_file:
            alive_file.touch()
        followed, busy = intake.followed, len(self._renewals)
        heartbeat = heartbeats.Heartbeat(
            name=self.name,
            state=self._state(followed, busy),
            queues=self._queues,
            consuming=intake.consuming,
            concurrency=intake.pool.limit,
            busy=busy,
            tasks=celery_state.all_total_count[0],
            memory_bytes=self._process.memory_info().rss,
            version=self._version,
            obeyed=followed.order if followed else 0,
            started_at=self._started_at,
        )
        heartbeats.beat(heartbeat)

    def _state(self, followed: Course | None, busy: int) -> WorkerState:
        if self._intake.stopping:
            return "stopping"
        if followed is None:
            return "connecting"
        if not self._draining:
            return "serving"
        return "draining" if busy or followed.queues else "drained"
