"""A mirror is all that one worker holds of one brain. It has items of every scope: masks decide who sees which.

One read, of what has changed since the mirror's epoch, brings its columns up to date. The same read checks that the
database still has that epoch with its stamp. If not, the database has gone back in time, and the mirror is dropped.
Everything else is a *part*, which is read when a recall first needs it, and may be dropped at any time.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast

import numpy as np

from recallq_shared.access.eligibility import View
from recallq_shared.storage.changes import NEVER, terms_of
from recallq_shared.storage.database import id_array, named_queries
from recallq_shared.storage.postings import packed
from recallq_workers.index.columns import NO_PLACE, POSITION_BITS, ROW, Columns
from recallq_workers.index.masks import Ids, ids_in
from recallq_workers.ranking.corpus import Item

ITEMS_AT_ONCE = 2**16
"""A large brain is read in pieces, so that a recall which runs out of time still leaves the next one less to read."""
REMEMBERED_EPOCHS = 32
DESCRIBED_AT_ONCE = 1024
"""After more new items than this, it is cheaper to read the postings of the terms that are asked for."""
MAX_NEWEST = 8192
_TERM_BYTES = 170
_OWN_BYTES = 8000
"""About what the objects of an empty mirror take."""
_SINCE = named_queries(__file__)["since"].format(
    position_bits=POSITION_BITS,
    no_place=NO_PLACE,
    at_once=ITEMS_AT_ONCE,
    remembered=REMEMBERED_EPOCHS,
    described=DESCRIBED_AT_ONCE,
)

Rows = Callable[[str, Mapping[str, Any]], list[Any]]


class Part(Protocol):
    @property
    def nbytes(self) -> int: ...


P = TypeVar("P", bound=Part)
V = TypeVar("V")


class Kept(Generic[V]):
    """A part that holds values by key, and counts their bytes."""

    most: ClassVar[int | None] = None
    """With more values than this, the oldest goes."""

    def __init__(self) -> None:
        self._values: dict[Hashable, V] = {}
        self._sizes: dict[Hashable, int] = {}
        self._lock = threading.Lock()
        self.get, self.nbytes = self._values.get, 0

    def put(self, key: Hashable, value: V, nbytes: int) -> None:
        with self._lock:
            self.nbytes += nbytes - self._sizes.get(key, 0)
            self._values[key], self._sizes[key] = value, nbytes
        if self.most and len(self._values) > self.most:
            self.remove(self.keys()[:1])

    def keys(self) -> list[Any]:
        return list(self._values)

    def remove(self, keys: Iterable[Hashable]) -> None:
        with self._lock:
            for key in keys:
                self._values.pop(key, None)
                self.nbytes -= self._sizes.pop(key, 0)


class Items(Kept[Item]):
    """By ID, with their text. Only an erasure changes an item: one of it, or of another in its source."""


class LacksViewError(Exception):
    """The server does not have the recall's epoch."""


class DivergedError(Exception):
    """The server does not have the mirror's epoch."""


@dataclass(slots=True)
class NewestPostings:
    """The postings of all items after one, by term. In a small brain that is every item."""

    after: int
    entries: dict[str, bytes] = field(default_factory=dict)
    nbytes: int = 0

    def add(self, entries: Mapping[str, bytearray]) -> None:
        held, before = self.entries, len(self.entries)
        for term, new in entries.items():
            held[term] = held.get(term, b"") + new
        self.nbytes += _TERM_BYTES * (len(held) - before) + sum(map(len, entries.values()))


@dataclass(frozen=True, slots=True)
class _Head:
    """How far a mirror has read."""

    epoch: int = NEVER
    last_item: int = 0
    stamps: Mapping[int, datetime] = field(default_factory=dict)
    """Of that epoch, and of a few before it."""
    seen_at: datetime = datetime(1970, 1, 1, tzinfo=UTC)
    servers: frozenset[Hashable] = frozenset()
    """Those that have been seen to have the epoch."""

    def covers(self, view: View) -> bool:
        return view.last_item <= self.last_item and (view.latest_epoch, view.stamp) in self.stamps.items()


class Mirror:
    def __init__(self, brain: int, generation: int) -> None:
        self._brain, self._generation = brain, generation
        self._head, self._lock = _Head(), threading.Lock()
        self.columns, self.newest = Columns(), NewestPostings(0)
        self.erased_epoch = 0
        self.parts: dict[Hashable, Part] = {}

    @property
    def last_item(self) -> int:
        return self._head.last_item

    @property
    def nbytes(self) -> int:
        parts = sum([part.nbytes for part in list(self.parts.values())])
        return _OWN_BYTES + self.columns.nbytes + self.newest.nbytes + parts

    def part(self, kind: Callable[[], P]) -> P:
        return cast(P, self.parts.get(kind) or self.parts.setdefault(kind, kind()))

    def serves(self, view: View) -> bool:
        """Whether it can be used with no server. A view that is younger but has an earlier epoch tells of a rewind."""
        head = self._head
        return head.covers(view) and (view.latest_epoch == head.epoch or view.now <= head.seen_at)

    def advance(self, rows: Rows, server: Hashable, view: View) -> None:
        """Catch up with the server, unless it is known to have both the view and all that the mirror holds."""
        head = self._head
        while not (head.covers(view) and server in head.servers):
            asked = {"brain": self._brain, "generation": self._generation, "last_item": head.last_item}
            found = rows(_SINCE, asked | {"since": head.epoch, "checked": id_array([view.latest_epoch, head.epoch])})
            if not found:
                raise LacksViewError
            epoch, erased_epoch, last_item, now, epochs, times, touched, items, ids, descriptions = found[0]
            stamps = dict(zip(epochs or (), times or (), strict=True))
            if epoch not in stamps or (view.latest_epoch, view.stamp) not in stamps.items():
                raise LacksViewError
            if stamps.get(head.epoch) != head.stamps.get(head.epoch):
                raise DivergedError
            described = packed(zip(ids or (), map(terms_of, descriptions or ()), strict=True))
            upto = min(last_item, head.last_item + ITEMS_AT_ONCE)
            with self._lock:
                # Otherwise another thread has moved on meanwhile, to an epoch that this server was not asked about.
                if self._head is head:
                    self.columns.write(np.frombuffer(items or b"", ROW), ids_in(touched), upto, epoch)
                    self._add_postings(described, head.last_item, upto, last_item)
                    if erased_epoch > self.erased_epoch:
                        self.erased_epoch = erased_epoch
                        self._forget_sources_of(ids_in(touched))
                    kept = {**dict(sorted(head.stamps.items())[-REMEMBERED_EPOCHS:]), **stamps}
                    others = head.servers if epoch == head.epoch else frozenset()
                    self._head = _Head(epoch, upto, kept, now, others | {server} - {None})
                    if upto >= view.last_item:
                        return
                head = self._head

    def _add_postings(self, described: Mapping[str, bytearray], after: int, upto: int, last_item: int) -> None:
        if last_item - after > DESCRIBED_AT_ONCE:
            self.newest = NewestPostings(upto)
            return
        if upto - self.newest.after > MAX_NEWEST:
            self.newest = NewestPostings(after)
        self.newest.add(described)

    def _forget_sources_of(self, touched: Ids) -> None:
        items, place = self.part(Items), self.columns.place
        ids = np.array(items.keys(), np.int32)
        items.remove(ids[np.isin(place[ids] >> POSITION_BITS, place[touched] >> POSITION_BITS)].tolist())
