"""Operations on many runs at once: sweeping, logging their ends, clearing the cache, and erasure."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

import msgspec

from recallq_shared.jobs import heartbeats
from recallq_shared.jobs.broker import Script, client, key
from recallq_shared.jobs.runs.losses import SEEN

_sweep = Script(__file__, "observe", "run", "sweep")
_forget = Script(__file__, "observe", "run", "forget")
_ended = Script(__file__, "ended")
ANY_ITEM = 0
"""No item has this ID. A result that rests on it is withheld after any erasure in its brain."""
_AT_ONCE = 200
RECALL_BACKLOG = "rq:backlog:recalls"
"""Autoscalers are configured with this name, so it has no protocol number."""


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


class Swept(NamedTuple):
    pause_seconds: float
    """Until it is this worker's turn again."""
    has_endings: bool


def sweep() -> Swept:
    pause_ms, has_endings = _sweep(RECALL_BACKLOG)
    return Swept(pause_ms / 1000, bool(has_endings))


def set_window(runs: int) -> None:
    """How many runs of one brain may be on the queues at once."""
    client().set(key("window"), runs)


def clear_cache() -> None:
    """Raise the number that is part of every cache key. The old entries are never read again, and expire."""
    client().incr(key("cache"))


def forget_other_protocols() -> None:
    """Delete what another release left in Redis. It holds queries and results, and no purge would look there."""
    kept = (key(""), "rq:backlog:", heartbeats.KEY, SEEN)
    for name in client().scan_iter("rq:*", count=1000):
        if not name.decode().startswith(kept):
            client().unlink(name)


def forget_all(brain_id: int, erased_epoch: int) -> None:
    """Drop every run that read the brain before this epoch, and admit no more such."""
    for listing in ("runs", "about:all"):
        _forget_listed("drop", brain_id, erased_epoch, listing)


def forget(brain_id: int, erased_epoch: int, items: Sequence[int], user: str | None) -> bool:
    """Of the runs that read the brain before this epoch, drop the user's and those that rest on the items.

    The others keep their results and lose their queries, which may quote what was erased. Returns False while one of
    them is still running: what it will rest on is not known yet.
    """
    if user:
        _forget_listed("drop", brain_id, erased_epoch, f"about:{user}")
    if _forget_listed("strip", brain_id, erased_epoch, "runs"):
        return False
    items = [ANY_ITEM, *items]
    for start in range(0, len(items), _AT_ONCE):
        listings = [key(f"brain:{brain_id}:about:{item}") for item in items[start : start + _AT_ONCE]]
        runs = cast(list[bytes], client().zunion(listings))
        for first in range(0, len(runs), _AT_ONCE):
            _forget("drop", brain_id, erased_epoch, *runs[first : first + _AT_ONCE])
    return True


def _forget_listed(action: Literal["drop", "strip"], brain_id: int, erased_epoch: int, listing: str) -> int:
    # With no runs, the script only closes admission. That must come before the listing is read.
    unfinished: int = _forget(action, brain_id, erased_epoch)
    cursor = None
    while cursor != 0:
        cursor, runs = client().zscan(key(f"brain:{brain_id}:{listing}"), cursor or 0, count=_AT_ONCE)
        unfinished += _forget(action, brain_id, erased_epoch, *(run for run, _ in runs))
    return unfinished
