"""Operations on many runs at once: sweeping, logging their ends, clearing the cache, and erasure."""

import msgspec

from recallq_shared.jobs.broker import Script, client

_sweep = Script(__file__, "observe", "run", "sweep")
_forget = Script(__file__, "observe", "run", "forget")
_ended = Script(__file__, "ended")


class Ending(msgspec.Struct):
    """What the log says of a job, once it has ended."""

    job_id: str
    kind: str
    brain: str | None
    status: str
    elapsed_ms: float
    code: str | None = None
    cached: bool = False


def take_endings(limit: int) -> list[Ending]:
    """Take jobs that have ended and are not yet logged. Each is returned to only one worker."""
    return [msgspec.json.decode(ending, type=Ending) for ending in _ended(limit)]


def sweep() -> None:
    _sweep()


def set_window(runs: int) -> None:
    """How many runs of one brain may be on the queues at once."""
    client().set("rq:window", runs)


def clear_cache() -> None:
    """Raise the number that is part of every cache key. The old entries are never read again, and expire."""
    client().incr("rq:cache")


def forget(brain_id: int, erased_epoch: int) -> None:
    """Drop every run that read the brain before this epoch, and admit no more such."""
    _forget(brain_id, erased_epoch)
    cursor = None
    while cursor != 0:
        cursor, runs = client().zscan(f"rq:brain:{brain_id}:runs", cursor or 0, count=200)
        _forget(brain_id, erased_epoch, *(run for run, _ in runs))
