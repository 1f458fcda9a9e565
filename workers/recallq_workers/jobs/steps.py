"""Taking one step of a durable job, and recording how it ended."""

import logging
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import psycopg
import redis
from psycopg.types.json import Jsonb

from recallq_shared.jobs import durable, lanes, outages
from recallq_shared.jobs.broker import client, key
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.jobs.lanes import OtherLaneError
from recallq_shared.jobs.outages import OutageError
from recallq_shared.jobs.runs.leases import LeaseLostError
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings
from recallq_shared.storage.database import named_queries
from recallq_shared.telemetry import logs, tracing
from recallq_shared.usage.batches import payer
from recallq_workers.jobs import pauses
from recallq_workers.jobs.handlers import HANDLERS, LANES

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
MAX_ATTEMPTS = 6
LONGEST_WAIT_SECONDS = 10
"""Between two tries in an outage, unless the service asks for more."""
_UNRECORDED_SECONDS = 7 * 86_400

Outcome = More | Finished | OtherLaneError | ProblemError


class Lease:
    """A step's hold on its job. It is lost if the job is cancelled, its brain is erased, or another step takes over."""

    def __init__(self, step: Step) -> None:
        self._step, self._held = step, True

    def renew(self) -> None:
        self._held = _record("renew", self._step, seconds=lease_seconds())

    def check(self) -> None:
        if not self._held:
            raise LeaseLostError


def run(step: Step) -> Outcome:
    logs.job_id.set(step.job_id)
    payer.set(step.brain_id)
    if step.attempts > 1 and _last_end_went_unrecorded(step):
        step = replace(step, attempts=1)
    outcome = _attempt(step)
    try:
        _settle(step, outcome, step.run_ms)
    except psycopg.OperationalError as error:
        log.warning("the end of a step could not be recorded; it will be taken again when its lease lapses")
        pauses.begin(outage_of(error))
        with suppress(redis.RedisError):
            client().set(_unrecorded_key(step), 1, ex=_UNRECORDED_SECONDS)
    return outcome


def lease_seconds() -> int:
    """Longer than a stage's, because it is renewed in PostgreSQL, where the renewal may wait for a connection."""
    return settings().lease_seconds + 2


def outage_of(error: Exception) -> OutageError:
    """For an error of the disk, of PostgreSQL or of Redis."""
    if outages.is_disk_full(error):
        return outages.disk_full()
    if isinstance(error, redis.RedisError):
        return OutageError(503, "redis_unavailable", "Redis is unavailable. The job goes on when it is back.")
    return OutageError(503, "database_unavailable", "PostgreSQL is unavailable. The job goes on when it is back.")


def _unrecorded_key(step: Step) -> str:
    return key(f"unrecorded:{step.job_id}")


def _last_end_went_unrecorded(step: Step) -> bool:
    """Such a step looks, in the database, like one whose worker died. It must not count as that."""
    with suppress(redis.RedisError):
        return bool(client().delete(_unrecorded_key(step)))
    return False


def _attempt(step: Step) -> Outcome:
    if step.attempts > MAX_ATTEMPTS:
        detail = f"Its worker died in each of {MAX_ATTEMPTS} tries, so it was set aside. Mend the cause, and retry it."
        return ProblemError(500, "worker_lost", detail)
    if step.lane == lanes.QUICK and step.kind in LANES:
        return OtherLaneError(LANES[step.kind])
    try:
        with tracing.task_span(step.kind, step.trace, step.job_id, step.attempts):
            try:
                outcome: More | Finished = resolve_name(HANDLERS[step.kind])(step)
            except OtherLaneError as move:
                return move
            except (psycopg.errors.LockNotAvailable, LeaseLostError):
                return OtherLaneError(step.lane)
    except ProblemError as problem:
        return problem
    except Exception as error:
        if _passes_by_itself(error):
            return outage_of(error)
        log.exception("a step failed", extra={"kind": step.kind})
        detail = f"It failed with {type(error).__name__}. The worker's log has the place, under this job's ID."
        return ProblemError(500, "job_failed", detail)
    return outcome


def _passes_by_itself(error: Exception) -> bool:
    if isinstance(error, psycopg.OperationalError):
        # Class 54 is a statement that exceeds one of PostgreSQL's limits, as it always will.
        return not (error.sqlstate or "").startswith("54")
    return isinstance(error, redis.RedisError) or outages.is_disk_full(error)


def _settle(step: Step, outcome: Outcome, run_ms: float) -> None:
    if isinstance(outcome, More | Finished):
        pauses.end(step.lane)
    if isinstance(outcome, More):
        payload = None if outcome.payload is None else Jsonb(outcome.payload)
        progress = {"done": outcome.done, "total": outcome.total, "payload": payload}
        lane = step.lane if outcome.lane is None else outcome.lane
        _record("continue", step, run_ms=run_ms, seconds=outcome.after_seconds, lane=lane, **progress)
    elif isinstance(outcome, Finished):
        if not outcome.recorded:
            with durable.pool().connection() as connection:
                durable.succeed(connection, step, outcome.result)
        durable.announce(step.job_id)
    elif isinstance(outcome, OtherLaneError):
        _record("move", step, run_ms=run_ms, lane=outcome.lane)
        if (step.lane, outcome.lane) == (lanes.QUICK, lanes.BULK):
            # Recalls have taken it for a small write, and wait for it.
            durable.announce(step.job_id)
    elif isinstance(outcome, OutageError):
        pauses.begin(outcome)
        _wait(replace(step, attempts=0, waits=step.waits + 1), outcome, run_ms, 2 ** min(step.waits, 10))
    elif outcome.status >= 500 and step.attempts < MAX_ATTEMPTS:
        _wait(step, outcome, run_ms, 2 ** (step.attempts - 1))
    else:
        _record("fail", step, run_ms=run_ms, error=Jsonb(outcome.document()))
        durable.announce(step.job_id)


def _wait(step: Step, problem: ProblemError, run_ms: float, back_off: int) -> None:
    seconds = problem.retry_after or min(back_off, LONGEST_WAIT_SECONDS)
    log.warning("a job waits", extra={"kind": step.kind, "code": problem.code, "seconds": seconds})
    counts = {"attempts": step.attempts, "waits": step.waits}
    _record("wait", step, run_ms=run_ms, seconds=seconds, waiting=Jsonb(problem.document()), **counts)


def _record(event: str, step: Step, **params: Any) -> bool:
    """Update the job's row, but only if this step still holds its lease. So a step is recorded once."""
    # With `finished_at IS NULL` the planner may read an index of all unfinished jobs, which it takes to be empty.
    query = f"UPDATE jobs SET {SQL[event]} WHERE id = %(id)s AND lease = %(lease)s AND status = 'running'"
    return bool(durable.pool().execute(query, params | {"id": step.job_id, "lease": step.lease}).rowcount)
