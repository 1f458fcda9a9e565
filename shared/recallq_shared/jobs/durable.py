"""Durable jobs: rows in PostgreSQL, worked off in small steps on the ingest queue.

A message on that queue names no job. It only wakes a worker, which takes the step whose turn it is,
so losing Redis loses nothing and one brain's backlog does not hold up another's.
"""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import redis
from psycopg.types.json import Jsonb

from recallq_shared.jobs.broker import DONE, Script
from recallq_shared.jobs.runs import KEPT_SECONDS
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings
from recallq_shared.storage.database import Connection, Pool, named_queries, open_pool
from recallq_shared.telemetry import tracing

SQL = named_queries(__file__)
PREFIX = "j_"
PLANNED_ONCE = {"plan_cache_mode": "force_generic_plan"}
"""For the connections of small writes. PostgreSQL would plan most of their statements at each run, which takes longer
than running them."""
_wake = Script(__file__, "durable")
_announce = Script(__file__, "announce")
_note_key = Script(__file__, "idempotency")


@dataclass(frozen=True, slots=True)
class Submitter:
    token_id: str
    idempotency_key: bytes | None = None
    request_digest: bytes | None = None
    request_bytes: int = 0

    @property
    def key_in_redis(self) -> str | None:
        return f"{self.token_id}:{self.idempotency_key.hex()}" if self.idempotency_key else None


@dataclass(frozen=True, slots=True)
class Step:
    """One turn of a job. It may run twice, or beside another, so a handler must be idempotent."""

    job_id: str
    kind: str
    brain_id: int
    token_id: str | None
    payload: dict[str, Any]
    done: int
    total: int
    attempts: int
    """1, unless the steps just before this one failed or died."""
    lease: int
    trace: tracing.Carrier = field(default_factory=dict)
    lane: str = ""
    waits: int = 0
    """How many steps just before this one met an outage."""
    began: float = field(default_factory=time.monotonic)

    @property
    def run_ms(self) -> float:
        return 1000 * (time.monotonic() - self.began)


@dataclass(frozen=True, slots=True)
class More:
    """What a handler returns if its job needs another step."""

    done: int
    total: int
    payload: dict[str, Any] | None = None
    """If given, it replaces the job's payload."""
    after_seconds: float = 0
    lane: str | None = None
    """For the next step, if not the same."""


@dataclass(frozen=True, slots=True)
class Finished:
    result: dict[str, Any] | None = None
    recorded: bool = False
    """The handler has called `succeed` itself, in the transaction of its last change."""


class RepeatedError(Exception):
    """The idempotency key was used before. Raised inside the submit's transaction, so that nothing is stored twice."""

    def __init__(self, job_id: str) -> None:
        self.job_id = job_id


def pool() -> Pool:
    """For submitting jobs, and for claiming and recording their steps."""
    return open_pool(settings().database_url, "jobs", 16, PLANNED_ONCE)


def key_reused() -> ProblemError:
    detail = "This Idempotency-Key was used with another request. Send the same request, or use a new key."
    return ProblemError(422, "idempotency_key_reused", detail, field="Idempotency-Key")


def create(
    connection: Connection,
    brain_id: int,
    kind: str,
    payload: dict[str, Any] | None = None,
    *,
    submitter: Submitter | None = None,
    total: int = 1,
    warnings: Sequence[str] = (),
) -> str:
    """Add a job, in the caller's transaction. Call `wake` once that has committed.

    A caller's job is refused if the brain has too much waiting. The service's own never is.
    """
    job_id = PREFIX + secrets.token_hex(12)
    by = (submitter.token_id, submitter.idempotency_key, submitter.request_digest) if submitter else (None, None, None)
    row = [job_id, brain_id, kind, *by, Jsonb(payload or {}), total, list(warnings), Jsonb(tracing.carrier())]
    room: list[int | None] = [None, None]
    if submitter:
        room = [settings().max_waiting_writes, settings().max_waiting_write_bytes]
    if connection.execute(SQL["create"], [*row, submitter.request_bytes if submitter else 0, brain_id, *room]).rowcount:
        if submitter:
            _keep_key_from_recalls(submitter, job_id)
        return job_id
    first = connection.execute(SQL["by_key"], by[:2]).fetchone()
    if first is None:
        raise _too_many_writes()
    raise RepeatedError(first[0]) if first[1] == by[2] else key_reused()


def _too_many_writes() -> ProblemError:
    detail = (
        f"The brain has reached its limit of {settings().max_waiting_writes:,} unfinished jobs, or of"
        f" {settings().max_waiting_write_bytes / 2**20:,.0f} MiB in them. Nothing was stored. Send it again when some"
        " have finished; the brain's status says what they wait for."
    )
    return ProblemError(429, "too_many_writes", detail, retry_after=5)


def _keep_key_from_recalls(by: Submitter, job_id: str) -> None:
    """Note the idempotency key in Redis, the only place where recalls look for one.

    If Redis is down, the write goes on.
    """
    with suppress(redis.RedisError):
        if by.key_in_redis and not _note_key(by.key_in_redis, job_id, by.request_digest or b"", KEPT_SECONDS):
            raise key_reused()


def create_once(connection: Connection, brain_id: int, kind: str, payload: dict[str, Any] | None = None) -> None:
    """Add a job of the system's own, unless an equal one has still to finish."""
    if not connection.execute(SQL["unfinished"], [brain_id, kind, Jsonb(payload or {})]).rowcount:
        create(connection, brain_id, kind, payload)


def warn(connection: Connection, job_id: str, warnings: Sequence[str]) -> None:
    """They outlast an erasure, so they must quote nothing that the caller sent."""
    connection.execute(SQL["warn"], [list(warnings), job_id])


def succeed(connection: Connection, step: Step, result: dict[str, Any] | None = None) -> None:
    """Unless the step has lost its lease. Call `announce` once this has committed."""
    connection.execute(SQL["succeed"], [step.run_ms, Jsonb(result), step.job_id, step.lease])


def cancel(connection: Connection, job_id: str) -> None:
    connection.execute(SQL["cancel"], [job_id])
    announce(job_id)


def wake(workers: int = 1) -> None:
    """Fill the ingest queue up to this many messages. If Redis is down, a sweeper does it later."""
    with suppress(redis.RedisError):
        _wake(workers)


def announce(job_id: str) -> None:
    """Wake whoever waits for the job. If Redis is down, they find out at their next look."""
    with suppress(redis.RedisError):
        _announce(DONE, job_id)
