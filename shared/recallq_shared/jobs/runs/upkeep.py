"""Operations on many runs at once: sweeping, logging their ends, clearing the cache, and erasure."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

import msgspec

from recallq_shared.jobs import heartbeats
from recallq_shared.jobs.broker import Script, client, key
from recallq_shared.jobs.runs import MACHINE, RUN_ID_LENGTH
from recallq_shared.jobs.runs.losses import SEEN

_sweep = Script(__file__, *MACHINE, "sweep")
_forget = Script(__file__, *MACHINE, "forget")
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
    taken = cast(list[bytes] | None, client().lpop(key("ended"), limit))
    return [msgspec.msgpack.decode(ending, type=Ending) for ending in taken or ()]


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
    _forget_plans("drop", brain_id, erased_epoch)
    _drop_listed(brain_id, erased_epoch, ["all"])


def forget(brain_id: int, erased_epoch: int, items: Sequence[int], user: str | None) -> bool:
    """Of the runs that read the brain before this epoch, drop the user's and those that rest on the items.

    The others keep their results and lose their queries, which may quote what was erased. Returns False while one of
    them is still running: what it will rest on is not known yet.
    """
    # A run is listed as it succeeds, so the listings are read last.
    unfinished = _forget_plans("strip", brain_id, erased_epoch, user or "")
    _drop_listed(brain_id, erased_epoch, [user] if user else [])
    if not unfinished:
        _drop_listed(brain_id, erased_epoch, [ANY_ITEM, *items])
    return not unfinished


def _forget_plans(action: Literal["drop", "strip"], brain_id: int, erased_epoch: int, user: str = "") -> int:
    # With no runs, the script only closes admission. That must come before the runs are read.
    unfinished: int = _forget(action, brain_id, erased_epoch, user)
    cursor = None
    while cursor != 0:
        cursor, runs = client().zscan(key(f"brain:{brain_id}:runs"), cursor or 0, count=_AT_ONCE)
        unfinished += _forget(action, brain_id, erased_epoch, user, *(run for run, _ in runs))
    return unfinished


def _drop_listed(brain_id: int, erased_epoch: int, labels: Sequence[str | int]) -> None:
    for start in range(0, len(labels), _AT_ONCE):
        listed: bytes = _forget("listed", brain_id, erased_epoch, "", *labels[start : start + _AT_ONCE])
        runs = list({listed[at : at + RUN_ID_LENGTH] for at in range(0, len(listed), RUN_ID_LENGTH)})
        for first in range(0, len(runs), _AT_ONCE):
            _forget("drop", brain_id, erased_epoch, "", *runs[first : first + _AT_ONCE])
