"""Choosing the job whose turn it is, and the thread on which its step runs."""

import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import psycopg
from psycopg import sql

from recallq_shared.checkpoints import checking
from recallq_shared.jobs import durable, lanes
from recallq_shared.jobs.durable import Finished, Step
from recallq_shared.jobs.queues import share_of
from recallq_shared.models import model_in_use
from recallq_shared.storage.database import named_queries
from recallq_shared.storage.parameters import as_json
from recallq_workers.jobs import pauses, steps
from recallq_workers.jobs.handlers import HANDLERS

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
_CLAIM = SQL["claim"].format(kinds=", ".join(map(sql.quote, HANDLERS)))
LANE_THREADS = 3
SERVICE_THREADS = 5
"""For a lane whose steps mostly wait for an embedding service."""
SUSPECT_AFTER = 2
_places = itertools.count()


class WorkerProcess(Protocol):
    """What the scheduler needs of the process that it runs in."""

    def renewing(self, renew: Callable[[], object]) -> AbstractContextManager[None]: ...

    def takes_tasks(self, queue: str) -> bool: ...

    @property
    def concurrency(self) -> int: ...


@dataclass(frozen=True, slots=True)
class _Claim:
    step: Step
    held: ExitStack
    """The renewal of its lease, and its place as the one suspect if it is that."""
    lease: steps.Lease


class _Limits(NamedTuple):
    full: list[str]
    """Lanes with no thread to spare."""
    barred: list[tuple[str, int]]
    """Each is a lane, and a brain that may take no more of its threads."""


class Scheduler:
    """A task takes a quick step itself. For any other lane it starts a thread, and is free for the next at once.

    A lane's last thread goes only to a brain that has none of the others.
    """

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._steps: dict[int, Step] = {}
        """The step that each thread runs, or has just run, by a number that stands for its place in the lane."""
        self._changed = threading.Condition()
        self._one_suspect = threading.Lock()

    def take_step(self) -> None:
        place = next(_places)
        if (claim := self._claim(place)) is None:
            return
        if claim.step.lane == lanes.QUICK:
            self._work_off(place, claim)
        else:
            threading.Thread(target=self._work_off, args=[place, claim], name=f"lane {claim.step.lane}").start()

    def finish(self) -> None:
        """Wait for the steps that have begun. Call it once the worker takes no more tasks."""
        with self._changed:
            self._changed.wait_for(lambda: not self._steps)

    def _work_off(self, place: int, first: _Claim) -> None:
        lane, has_more = first.step.lane, False
        claim: _Claim | None = first
        try:
            while claim:
                with claim.held, checking(claim.lease.check):
                    has_more = not isinstance(steps.run(claim.step), Finished)
                if lane == lanes.QUICK or not self._worker.takes_tasks("ingest"):
                    break
                if has_more:
                    durable.wake()
                claim, has_more = self._claim(place, lane), False
        except Exception:
            log.exception("a lane's thread failed", extra={"lane": lane})
        finally:
            with self._changed:
                # A task may have left a job waiting, because this step held its brain's share of the lane.
                has_more |= bool(self._limits().barred)
                del self._steps[place]
                self._changed.notify_all()
        if has_more:
            durable.wake()

    def _claim(self, place: int, lane: str | None = None) -> _Claim | None:
        """In this lane, or in any that has a thread to spare.

        A job that kills its worker takes the steps beside it along, and they would share its fate try for try.
        So a process takes only one job at a time whose last tries failed.
        """
        with ExitStack() as held:
            if takes_suspect := self._one_suspect.acquire(blocking=False):
                held.callback(self._one_suspect.release)
            full, barred = self._limits(but=place)
            wanted = {
                "seconds": steps.lease_seconds(),
                "tries": None if takes_suspect else SUSPECT_AFTER,
                "only": lane,
                "closed": as_json(pauses.paused_lanes() + full),
                "barred": as_json([f"{brain} {name}" for name, brain in barred]),
            }
            try:
                row = durable.pool().execute(_CLAIM, wanted).fetchone()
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
            lease = steps.Lease(step)
            held.enter_context(self._worker.renewing(lease.renew))
            with self._changed:
                self._steps[place] = step
            return _Claim(step, held.pop_all(), lease)

    def _limits(self, but: int | None = None) -> _Limits:
        with self._changed:
            holders = [(step.lane, step.brain_id) for place, step in self._steps.items() if place != but]
        threads, brains = Counter(lane for lane, _ in holders), Counter(lane for lane, _ in set(holders))
        # Claims that are made at the same moment can give one brain a whole lane. That must not close it to others.
        full = [lane for lane in threads if threads[lane] >= self._width(lane) and brains[lane] > 1]
        barred = [(lane, brain) for lane, brain in set(holders) if threads[lane] >= share_of(self._width(lane))]
        return _Limits(full, barred)

    def _width(self, lane: str) -> int:
        if lane == lanes.QUICK:
            return self._worker.concurrency
        model = lanes.model_of(lane)
        return SERVICE_THREADS if model and model_in_use(model).paid else LANE_THREADS
