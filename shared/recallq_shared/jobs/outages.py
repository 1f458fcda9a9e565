"""What durable jobs are waiting for: an embedding model that fails, or a full disk.

The first job to meet an outage reports it, so that the others wait without each trying in turn, and so that callers can
be told why. Reports are kept in Redis, since a full database could not take them. If they are lost, the next job that
meets the outage reports it again.
"""

import errno
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
import psycopg
import redis

from recallq_shared.jobs.broker import async_client, client, key
from recallq_shared.problems import ProblemError

KEY = key("outages")
DISK = "disk"
_KEPT_SECONDS = 100
"""Past its next try, which may itself take a minute to time out."""
_DISK_KEPT_SECONDS = 20
"""A write that succeeds does not prove that the disk has room, so its report only lapses. Jobs try more often."""


class OutageError(ProblemError):
    """Something that the job needs is away. The job waits for it, however long that takes."""

    subject: str | None = None
    """What is away, if other jobs need it too."""


class Outage(msgspec.Struct, frozen=True):
    problem: dict[str, Any]
    retry_at: float
    lapses_at: float

    def document(self) -> dict[str, Any]:
        return self.problem | {"retry_at": datetime.fromtimestamp(self.retry_at, UTC)}


_decode = msgspec.json.Decoder(Outage).decode


def model_subject(model: str) -> str:
    return f"model:{model}"


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, psycopg.errors.DiskFull) or (isinstance(error, OSError) and error.errno == errno.ENOSPC)


def disk_full() -> OutageError:
    detail = "The disk is full. Its operator should free some room; writes that were accepted then go on by themselves."
    error = OutageError(503, "disk_full", detail)
    error.subject = DISK
    return error


def queue_paused() -> ProblemError:
    return ProblemError(
        503, "queue_paused", "An operator has paused the ingest queue. Writes go on when it is resumed."
    )


def report(error: OutageError, pause_seconds: float) -> Outage:
    """No job is to try again before the pause is over."""
    retry_at = time.time() + pause_seconds
    outage = Outage(
        error.document(), retry_at, retry_at + (_DISK_KEPT_SECONDS if error.subject == DISK else _KEPT_SECONDS)
    )
    with suppress(redis.RedisError):
        client().hset(KEY, error.subject, msgspec.json.encode(outage))
    return outage


def end(subjects: Iterable[str]) -> None:
    with suppress(redis.RedisError):
        for subject in subjects:
            client().hdel(KEY, subject)


def current() -> dict[str, Outage]:
    """By subject. None are known while Redis is down."""
    with suppress(redis.RedisError):
        return _unlapsed(client().hgetall(KEY))
    return {}


async def current_async() -> dict[str, Outage]:
    with suppress(redis.RedisError):
        return _unlapsed(await async_client().hgetall(KEY))
    return {}


def subjects_of(model: str | None) -> list[str]:
    """What a write depends on, if it needs this model."""
    return [DISK, *([model_subject(model)] if model else [])]


def affecting(outages: Mapping[str, Outage], model: str | None) -> list[dict[str, Any]]:
    """Those that hold up a write which needs this model, as problem documents."""
    return [outages[subject].document() for subject in subjects_of(model) if subject in outages]


def _unlapsed(stored: Mapping[Any, Any]) -> dict[str, Outage]:
    outages = {subject.decode(): _decode(outage) for subject, outage in stored.items()}
    return {subject: outage for subject, outage in outages.items() if outage.lapses_at > time.time()}
