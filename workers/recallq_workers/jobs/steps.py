"""Taking one step of whichever durable job's turn it is."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import named_queries, primary
from recallq_shared.telemetry import logs, tracing
from recallq_workers.jobs.handlers import HANDLERS

if TYPE_CHECKING:
    from recallq_workers.runtime.maintenance import Maintenance

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
LEASE_SECONDS = 8
MAX_ATTEMPTS = 6
SUSPECT_AFTER = 2
_one_suspect = threading.Lock()


def take_step(maintenance: "Maintenance") -> None:
    try:
        with _claimed() as step:
            if step is None:
                return
            logs.job_id.set(step.job_id)
            started = time.monotonic()
            with maintenance.renewing(lambda: _record("renew", step, seconds=LEASE_SECONDS)):
                outcome = _attempt(step)
            _settle(step, outcome, 1000 * (time.monotonic() - started))
    except psycopg.OperationalError:
        log.warning("the database is unavailable; the step will be taken again when its lease lapses")
    else:
        durable.wake()


@contextmanager
def _claimed() -> Iterator[Step | None]:
    """A job that kills its worker takes the steps beside it along, and they would share its fate try for try.

    So a process takes only one job at a time whose last tries failed.
    """
    with ExitStack() as suspicion:
        if suspects := _one_suspect.acquire(blocking=False):
            suspicion.callback(_one_suspect.release)
        wanted = {"seconds": LEASE_SECONDS, "kinds": list(HANDLERS), "tries": None if suspects else SUSPECT_AFTER}
        with primary().connection() as connection, connection.cursor(row_factory=class_row(Step)) as cursor:
            step = cursor.execute(SQL["claim"], wanted).fetchone()
        if step is None or step.attempts <= SUSPECT_AFTER:
            suspicion.close()
        yield step


def _attempt(step: Step) -> More | Finished | ProblemError:
    if step.attempts > MAX_ATTEMPTS:
        detail = f"Its worker died in each of {MAX_ATTEMPTS} tries, so it was set aside. Mend the cause, and retry it."
        return ProblemError(500, "worker_lost", detail)
    try:
        with tracing.task_span(step.kind, step.trace, step.job_id, step.attempts):
            outcome: More | Finished = resolve_name(HANDLERS[step.kind])(step)
    except ProblemError as problem:
        return problem
    except Exception as error:
        log.exception("a step failed", extra={"kind": step.kind})
        detail = f"It failed with {type(error).__name__}. The worker's log has the place, under this job's ID."
        return ProblemError(500, "job_failed", detail)
    return outcome


def _settle(step: Step, outcome: More | Finished | ProblemError, run_ms: float) -> None:
    if isinstance(outcome, More):
        payload = None if outcome.payload is None else Jsonb(outcome.payload)
        progress = {"done": outcome.done, "total": outcome.total, "payload": payload}
        _record("continue", step, run_ms=run_ms, seconds=outcome.after_seconds, **progress)
    elif isinstance(outcome, Finished):
        _record("succeed", step, run_ms=run_ms, result=Jsonb(outcome.result))
        durable.announce(step.job_id)
    elif outcome.status >= 500 and step.attempts < MAX_ATTEMPTS:
        _record("back_off", step, run_ms=run_ms, seconds=outcome.retry_after or 2 ** (step.attempts - 1))
    else:
        _record("fail", step, run_ms=run_ms, error=Jsonb(outcome.document()))
        durable.announce(step.job_id)


def _record(event: str, step: Step, **params: Any) -> None:
    """Only the holder of the lease is heard, and a step is recorded once."""
    query = f"UPDATE jobs SET {SQL[event]} WHERE id = %(id)s AND lease = %(lease)s AND finished_at IS NULL"
    with primary().connection() as connection:
        connection.execute(query, params | {"id": step.job_id, "lease": step.lease})
