"""A worker's work between tasks: renewing its leases, showing that it lives, and sweeping for the fleet."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

import psycopg
import redis

from recallq_shared import heartbeats
from recallq_shared.database import primary
from recallq_shared.runs import upkeep
from recallq_shared.settings import settings
from recallq_workers.background import sweeps

log = logging.getLogger(__name__)
OUTAGES = (psycopg.OperationalError, redis.RedisError)


class Housekeeping:
    def __init__(self, name: str, queues: list[str], concurrency: int) -> None:
        self.name, self.queues, self.concurrency = name, queues, concurrency
        self._slots: dict[str, int] = {}
        self._renewals: set[Callable[[], None]] = set()
        self._started_at = time.time()
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        # A thread each, so that an outage of one server does not hold up what needs only the other.
        chores = [(self._renew, 1.0), (self._beat, 1.0), (upkeep.sweep, 0.25), (self._read_controls, 1.0)]
        if "ingest" in self.queues:
            chores.append((sweeps.sweep, 1.0))
        for chore, seconds in chores:
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        with suppress(*OUTAGES):
            heartbeats.leave(self.name)

    @contextmanager
    def renewing(self, renew: Callable[[], None]) -> Iterator[None]:
        """Call `renew` every second while a task runs."""
        self._renewals.add(renew)
        try:
            yield
        finally:
            self._renewals.discard(renew)

    def slot_limit(self, queue: str) -> int:
        if not self._slots:
            self._read_controls()
        return self._slots[queue]

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        failing = False
        while not self._stopping.is_set():
            try:
                chore()
                failing = False
            except Exception:
                if not failing:
                    log.exception("a chore failed", extra={"chore": chore.__name__})
                failing = True
            self._stopping.wait(seconds)

    def _renew(self) -> None:
        for renew in list(self._renewals):
            with suppress(*OUTAGES):
                renew()

    def _beat(self) -> None:
        if alive_file := settings().alive_file:
            alive_file.touch()
        busy = len(self._renewals)
        heartbeats.beat(heartbeats.Heartbeat(self.name, self.queues, self.concurrency, busy, self._started_at))

    def _read_controls(self) -> None:
        with primary().connection() as connection:
            self._slots = dict(connection.execute("SELECT name, slots FROM queues WHERE slots IS NOT NULL"))
        upkeep.set_window(max(self._slots.values()))
