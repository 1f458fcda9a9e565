"""A worker's work between tasks: renewing its leases, following commands, showing that it lives, and sweeping."""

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

from recallq.wire.fleet import WorkerState
from recallq_shared.jobs import commands, heartbeats
from recallq_shared.jobs.queues import READ_CONTROLS, controls_of
from recallq_shared.jobs.runs import upkeep
from recallq_shared.keepalive import SILENCE_SECONDS
from recallq_shared.protocol import PROTOCOL, refusal_in
from recallq_shared.settings import settings
from recallq_shared.storage.database import primary
from recallq_shared.usage import batches, days
from recallq_workers.jobs import endings, sweeps
from recallq_workers.runtime.celery_adapter import QueueConsumer, Subscription
from recallq_workers.runtime.warming import warm_languages

log = logging.getLogger(__name__)
OUTAGES = (psycopg.OperationalError, redis.RedisError)


class Maintenance:
    def __init__(self, name: str, queues: list[str], consumer: QueueConsumer) -> None:
        self.name, self._queues, self._consumer = name, queues, consumer
        self._slots: dict[str, int] = {}
        self._draining, self._command = False, 0
        self._controls_read_at = time.monotonic()
        self._renewals: set[Callable[[], object]] = set()
        self._process, self._version, self._started_at = psutil.Process(), version("recallq"), time.time()
        self._stopping, self._has_tidied = threading.Event(), False

    def __enter__(self) -> Self:
        # A thread each, so that an outage of one server does not hold up what needs only the other.
        self._start(self._follow_commands, 0.25)
        self._start(self._renew, 1.0)
        self._start(self._sweep_recalls, 0.25)
        self._start(batches.flush_recalls, batches.FLUSH_SECONDS)
        self._start(batches.flush_tokens, batches.FLUSH_SECONDS)
        if "ingest" in self._queues:
            self._start(self._sweep_jobs, 1.0)
            self._start(days.measure_ended, 10.0)
        if self._queues != ["ingest"]:
            self._start(self._warm, 3.0)
        self._heart = self._start(self._beat, 1.0, sooner=self._consumer.changed)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._consumer.changed.set()
        self._heart.join()
        with suppress(*OUTAGES):
            heartbeats.leave(self.name)
        with suppress(*OUTAGES):
            batches.flush_tokens()
            # Redis may be stopped next, as by `recallq up`, and saves nothing.
            batches.flush_recalls(least_seconds=0)

    @contextmanager
    def renewing(self, renew: Callable[[], object]) -> Iterator[None]:
        """Call `renew` every second while a task runs."""
        self._renewals.add(renew)
        try:
            yield
        finally:
            self._renewals.discard(renew)

    @property
    def busy(self) -> int:
        """How many tasks are running."""
        return len(self._renewals)

    @property
    def concurrency(self) -> int:
        return self._consumer.concurrency

    def takes_tasks(self, queue: str) -> bool:
        """False while the queue is paused, or this worker drains or stops."""
        return queue in self._consumer.consuming and not self._consumer.stopping

    def slot_limit(self, queue: str) -> int:
        return self._slots[queue]

    def _start(
        self, routine: Callable[[], float | None], seconds: float, sooner: threading.Event | None = None
    ) -> threading.Thread:
        """Repeat a routine. It is followed by a pause of `seconds`, unless it returns another."""

        def repeat() -> None:
            failing = False
            while not self._stopping.is_set():
                pause = seconds
                try:
                    pause = routine() or seconds
                    failing = False
                except Exception as error:
                    if not failing and (refusal := refusal_in(error)):
                        log.error(refusal, extra={"routine": routine.__name__})
                    elif not failing:
                        log.exception("a routine failed", extra={"routine": routine.__name__})
                    failing = True
                (sooner or self._stopping).wait(pause)

        thread = threading.Thread(target=repeat, name=routine.__name__, daemon=True)
        thread.start()
        return thread

    def _renew(self) -> None:
        for renew in list(self._renewals):
            with suppress(*OUTAGES):
                renew()

    def _sweep_recalls(self) -> float:
        swept = upkeep.sweep()
        if swept.has_endings:
            endings.report_recalls()
        return swept.pause_seconds

    def _sweep_jobs(self) -> None:
        sweeps.sweep()
        # Only now is it certain that the database has this worker's protocol number.
        if not self._has_tidied:
            upkeep.forget_other_protocols()
            self._has_tidied = True

    def _warm(self) -> None:
        warm_languages(self._queues)

    def _follow_commands(self) -> None:
        for command in commands.receive(1.0):
            if command:
                self._note(command)
            try:
                controls = controls_of(primary().execute(READ_CONTROLS))
            except psycopg.errors.UndefinedTable:
                log.error("The database lacks migrations, so this worker takes no tasks. Run `recallq migrate`.")
                continue
            except psycopg.OperationalError as error:
                # If only this worker is cut off, it would use up the attempts of tasks that others can run.
                if refusal_in(error) or time.monotonic() - self._controls_read_at > SILENCE_SECONDS:
                    self._consumer.subscribe(None)
                raise
            self._controls_read_at = time.monotonic()
            self._slots = {name: slots for name, (slots, _) in controls.items() if slots}
            upkeep.set_window(max(self._slots.values()))
            open_queues = {name for name, (_, paused) in controls.items() if not (paused or self._draining)}
            self._consumer.subscribe(Subscription(frozenset(open_queues.intersection(self._queues)), self._command))

    def _note(self, command: commands.WorkerCommand) -> None:
        self._command = max(self._command, command.number)
        if command.worker == self.name:
            self._consumer.concurrency = command.concurrency or self._consumer.concurrency
            self._draining = self._draining if command.draining is None else command.draining
            log.info("commands changed", extra={"concurrency": self._consumer.concurrency, "draining": self._draining})

    def _beat(self) -> None:
        consumer = self._consumer
        consumer.changed.clear()
        if consumer.stalled:
            return
        # Also while Redis is down: restarting the worker would not mend that.
        if alive_file := settings().alive_file:
            alive_file.touch()
        subscription, busy = consumer.subscription, self.busy
        heartbeat = heartbeats.Heartbeat(
            name=self.name,
            state=self._state(subscription, busy),
            queues=self._queues,
            consuming=consumer.consuming,
            concurrency=consumer.concurrency,
            busy=busy,
            tasks=consumer.tasks_taken,
            memory_bytes=self._process.memory_info().rss,
            version=self._version,
            protocol=PROTOCOL,
            last_command=subscription.command if subscription else 0,
            started_at=self._started_at,
        )
        heartbeats.beat(heartbeat)

    def _state(self, subscription: Subscription | None, busy: int) -> WorkerState:
        if self._consumer.stopping:
            return "stopping"
        if subscription is None:
            return "connecting"
        if not self._draining:
            return "serving"
        return "draining" if busy or subscription.queues else "drained"
