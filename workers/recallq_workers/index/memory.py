"""A worker's mirrors, within one bound on the memory of them all."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache

from recallq_shared.jobs.plans import Plan
from recallq_shared.settings import settings
from recallq_workers.index.compact_vectors import CompactVectors
from recallq_workers.index.mirror import Mirror

IDLE_SECONDS = 600
"""Compact vectors are slow to read, so they make room only if they have not been searched for this long."""
COMPACT_SHARE = 0.75
"""How much of the bound the compact vectors of all brains may take."""

Key = tuple[int, int, int]


def key_of(plan: Plan) -> Key:
    """A rebuilt index or a new model begins a new mirror."""
    return plan.view.brain, plan.generation, plan.space.id


@dataclass(slots=True)
class _Held:
    mirror: Mirror
    nbytes: int = 0
    reserved: int = 0
    """For its compact vectors."""
    searched_at: float = 0.0

    @property
    def may_go(self) -> bool:
        return not self.reserved or self.searched_at < time.monotonic() - IDLE_SECONDS


class Mirrors:
    """Those that were used longest ago make room."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self.nbytes = max_bytes, 0
        self._held: OrderedDict[Key, _Held] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Mirror:
        with self._lock:
            if key not in self._held:
                self._held[key] = _Held(Mirror(*key[:2]))
            return self._held[key].mirror

    def drop(self, key: Key, mirror: Mirror) -> None:
        with self._lock:
            if self._entry(key, mirror):
                self.nbytes -= self._held.pop(key).nbytes

    def reserve(self, key: Key, mirror: Mirror, nbytes: int) -> bool:
        """Whether the mirror's compact vectors may take this much. If not, it gives them up."""
        with self._lock:
            if not (held := self._entry(key, mirror)):
                return False
            # While it was idle, another may have taken its share.
            if nbytes > held.reserved or held.may_go:
                others = sum(each.reserved for each in self._held.values() if each is not held and not each.may_go)
                held.reserved = nbytes if others + nbytes <= self.max_bytes * COMPACT_SHARE else 0
            held.searched_at = time.monotonic()
            if not held.reserved:
                mirror.parts.pop(CompactVectors, None)
            return held.reserved > 0

    def used(self, key: Key, mirror: Mirror) -> None:
        """Count what a stage has added to the mirror, and make room for it."""
        with self._lock:
            if held := self._entry(key, mirror):
                self._held.move_to_end(key)
                self._count(held)
            if self.nbytes > self.max_bytes:
                self._make_room(key)

    def _make_room(self, newest: Key) -> None:
        for key, held in list(self._held.items()):
            if key != newest and held.may_go:
                self.nbytes -= self._held.pop(key).nbytes
            else:
                parts = {kind: part.nbytes for kind, part in list(held.mirror.parts.items())}
                if not held.may_go:
                    parts.pop(CompactVectors, None)
                for kind in sorted(parts, key=parts.__getitem__, reverse=True):
                    if self.nbytes > self.max_bytes:
                        del held.mirror.parts[kind]
                        self._count(held)
            if self.nbytes <= self.max_bytes:
                return

    def _entry(self, key: Key, mirror: Mirror) -> _Held | None:
        held = self._held.get(key)
        return held if held and held.mirror is mirror else None

    def _count(self, held: _Held) -> None:
        before, held.nbytes = held.nbytes, held.mirror.nbytes
        self.nbytes += held.nbytes - before


@cache
def mirrors() -> Mirrors:
    return Mirrors(settings().mirror_mb * 2**20)
