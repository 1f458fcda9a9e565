"""Choosing the job whose turn it is, and the thread on which its step runs."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import psycopg
from psycopg import sql

from recallq_shared.jobs import durable, lanes
from recallq_shared.jobs.durable import Finished, Step
from recallq_shared.models import model_in_use
from recallq_shared.storage.database import named_queries
from recallq_workers.jobs import pauses, steps
from recallq_workers.jobs.handlers import HANDLERS

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
_CLAIM = SQL["claim"].format(is_due=SQL["is_due"].format(kinds=", ".join(map(sql.quote, HANDLERS))))
LANE_THREADS = 2
SERVICE_THREADS = 4
"""For a lane whose steps mostly wait for an embedding service."""
SUSPECT_AFTER = 2


class WorkerProcess(Protocol):
    """What the scheduler needs of the process that it runs in."""

    def renewing(self, renew: Callable[[], object]) -> AbstractContextManager[None]: ...

    def takes_tasks(self, queue: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class _Claim:
    step: Step
    held: ExitStack
    """The renewal of its lease, and its place as the one suspect if it is that."""


class Scheduler:
    """A task takes a quick step itself. For any other lane it starts a thread, and is free for the next at once."""

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._threads: Counter[str] = Counter()
        self._changed = threading.Condition()
        self._one_suspect = threading.Lock()

    def take_step(self) -> None:
        if (claim := self._claim()) is None:
            return
        if claim.step.lane == lanes.QUICK:
            self._run(claim)
            return
        with self._changed:
            self._threads[claim.step.lane] += 1
        threading.Thread(target=self._work_off, args=[claim], name=f"lane {claim.step.lane}").start()

    def finish(self) -> None:
        """Wait for the steps that have begun. Call it once the worker takes no more tasks."""
        with self._changed:
            self._changed.wait_for(lambda: not self._threads.total())

    def _work_off(self, first: _Claim) -> None:
        lane = first.step.lane
        claim: _Claim | None = first
        try:
            while claim:
                self._run(claim)
                claim = self._claim(lane) if self._worker.takes_tasks("ingest") else None
        except Exception:
            log.exception("a lane's thread failed", extra={"lane": lane})
        finally:
            with self._changed:
                self._threads[lane] -= 1
                self._changed.notify_all()

    def _run(self, claim: _Claim) -> None:
        with claim.held:
            outcome = steps.run(claim.step)
        if not isinstance(outcome, Finished):
            durable.wake()

    def _claim(self, lane: str | None = None) -> _Claim | None:
        """In this lane, or in any that has a thread to spare.

        A job that kills its worker takes the steps beside it along, and they would share its fate try for try.
        So a process takes only one job at a time whose last tries failed.
        """
        with ExitStack() as held:
            if takes_suspect := self._one_suspect.acquire(blocking=False):
                held.callback(self._one_suspect.release)
            wanted = {
                "seconds": steps.LEASE_SECONDS,
                "tries": None if takes_suspect else SUSPECT_AFTER,
                "only": lane,
                "closed": pauses.paused_lanes() + (self._full_lanes() if lane is None else []),
            }
            try:
                with durable.pool().connection() as connection:
                    row = connection.execute(_CLAIM, wanted).fetchone()
            except psycopg.OperationalError as error:
                outage = steps.outage_of(error)
                pauses.begin(outage)
                log.warning("no step can be taken", extra={"code": outage.code})
                return None
            if row is None:
                return None
            others_wait, *columns = row
            step = Step(*columns)
            if step.attempts <= SUSPECT_AFTER:
                held.close()
            if others_wait:
                durable.wake()
            held.enter_context(self._worker.renewing(partial(steps.renew, step)))
            return _Claim(step, held.pop_all())

    def _full_lanes(self) -> list[str]:
        with self._changed:
            return [lane for lane, threads in self._threads.items() if threads >= _width(lane)]


def _width(lane: str) -> int:
    model = lanes.model_of(lane)
    return SERVICE_THREADS if model and model_in_use(model).paid else LANE_THREADS
