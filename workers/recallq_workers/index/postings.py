"""Reading postings. A term's list only ever grows at its end, so a mirror keeps it and adds what is new."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.jobs.plans import Plan
from recallq_shared.lazy import lazy
from recallq_shared.storage.database import named_queries
from recallq_shared.storage.postings import BLOCK_ITEMS, ENTRY
from recallq_workers.index.masks import Ids, Mask
from recallq_workers.index.mirror import Kept
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.corpus import NO_POSTINGS, Postings

SQL = named_queries(__file__)
_ENTRY = np.dtype([("id", "<i4"), ("count", "u1")])
_TERM_BYTES = 800
_ABSENT_BYTES = 160
_LONG = 2048
_SAMPLED = 128
"""Of a long list, so many items are tried first, to see whether any is eligible."""


@dataclass(slots=True)
class _Term:
    upto: int
    """It is complete up to this item."""
    whole: Postings
    masked: tuple[tuple[int, int], Postings] | None = None
    """The list as filtered by the last pair of masks, with those masks' serial numbers."""
    counted: tuple[int, int] = -1, 0
    """The serial number of the last mask that its holders were counted in, and the count."""

    def extended(self, entries: bytes, upto: int) -> "_Term":
        read = np.frombuffer(entries, _ENTRY)
        items, counts = read["id"].copy(), read["count"].copy()
        if self.upto or items.item(-1) > upto:
            new = slice(*items.searchsorted(np.array((self.upto, upto), np.int32), side="right"))
            items = np.concatenate((self.whole.items, items[new]))
            counts = np.concatenate((self.whole.counts, counts[new]))
        return _Term(upto, Postings(len(items), items, counts))

    def mask(self, statistics: Mask, visible: Mask) -> Postings:
        kept = visible.among(self.whole.items)
        frequency = len(kept) if visible.count == statistics.count else self.frequency(statistics)
        postings = Postings(frequency, self.whole.items.take(kept), self.whole.counts.take(kept))
        self.masked = (statistics.serial, visible.serial), postings
        return postings

    def frequency(self, statistics: Mask) -> int:
        if statistics.count == statistics.last_item >= self.upto:
            return self.whole.frequency
        if (counted := self.counted)[0] != statistics.serial:
            self.counted = counted = statistics.serial, statistics.count_among(self.whole.items)
        return counted[1]


class _Deferred(Postings):
    """Masking a common word's list costs as much as the brain is large, and most recalls only look items up in it."""

    def __init__(self, frequency: int, whole: Postings, visible: Mask, mask: Callable[[], Postings]) -> None:
        self.frequency, self._whole, self._visible, self._mask = frequency, whole, visible, mask

    @lazy
    def _masked(self) -> Postings:
        return self._mask()

    @lazy
    def items(self) -> Ids:
        return self._masked.items

    @lazy
    def counts(self) -> NDArray[np.uint8]:
        return self._masked.counts

    def is_empty(self) -> bool:
        whole = self._whole.items
        return not self._visible.has(whole[:: len(whole) // _SAMPLED]).any() and super().is_empty()

    def for_look_up(self) -> Postings:
        return self._whole


_UNREAD = _Term(0, NO_POSTINGS)


class _Terms(Kept[_Term]):
    """By term."""

    def keep(self, term: str, read: _Term) -> _Term:
        """A short masked copy is counted in advance, and a long one when it is made."""
        holders = read.whole.frequency
        copied = max(min(holders, _LONG), len(read.masked[1].items) if read.masked else 0)
        self.put(term, read, _TERM_BYTES + _ENTRY.itemsize * (holders + copied) if holders else _ABSENT_BYTES)
        return read

    def through(self, term: str, read: _Term, statistics: Mask, visible: Mask) -> Postings:
        if not read.whole.frequency or visible.count == visible.last_item >= read.upto:
            return read.whole
        if (masked := read.masked) and masked[0] == (statistics.serial, visible.serial):
            return masked[1]
        if min(read.whole.frequency, visible.count) <= _LONG:
            return read.mask(statistics, visible)
        mask = partial(self._mask_long, term, read, statistics, visible)
        return _Deferred(read.frequency(statistics), read.whole, visible, mask)

    def _mask_long(self, term: str, read: _Term, statistics: Mask, visible: Mask) -> Postings:
        postings = read.mask(statistics, visible)
        if self.get(term) is read:
            self.keep(term, read)
        return postings


def read_postings(
    reader: Reader, plan: Plan, terms: Collection[str], statistics: Mask, visible: Mask
) -> dict[str, Postings]:
    """Each term's postings. `visible` must be a subset of `statistics`."""
    mirror = reader.mirror
    kept, newest = mirror.part(_Terms), mirror.newest
    entries, after = newest.entries, min(newest.after, plan.view.last_item)
    known = {term: kept.get(term, _UNREAD) for term in terms}
    if after and (behind := {term: each for term, each in known.items() if each.upto < after}):
        stored, upto = _stored_entries(reader, plan, behind), plan.view.last_item
        # Most terms that a recall looks for are in no item.
        absent = _Term(upto, NO_POSTINGS)
        for term, each in behind.items():
            unchanged = _Term(upto, each.whole) if each.whole.frequency else absent
            known[term] = kept.keep(term, each.extended(stored[term], upto) if term in stored else unchanged)
    for term in [term for term in known if term in entries]:
        new, each = entries[term], known[term]
        if newest.after <= each.upto < (last := ENTRY.unpack_from(new, len(new) - ENTRY.size)[0]):
            known[term] = kept.keep(term, each.extended(new, last))
    return {
        term: NO_POSTINGS if each is _UNREAD else kept.through(term, each, statistics, visible)
        for term, each in known.items()
    }


def indexed_terms(reader: Reader, plan: Plan, terms: Collection[str]) -> set[str]:
    mirror = reader.mirror
    if not (newest := mirror.newest).after:
        holders = {term: np.frombuffer(newest.entries[term], _ENTRY)["id"] for term in terms if term in newest.entries}
        return {term for term, ids in holders.items() if mirror.columns.length[ids].any()}
    params = {"brain": plan.view.brain, "generation": plan.generation, "terms": msgspec.json.encode(terms).decode()}
    return {term for (term,) in reader.rows(SQL["indexed"], params)}


def _stored_entries(reader: Reader, plan: Plan, terms: Mapping[str, _Term]) -> dict[str, bytes]:
    wanted: defaultdict[int, list[str]] = defaultdict(list)
    for term, known in terms.items():
        wanted[(known.upto + 1) // BLOCK_ITEMS].append(term)
    params = {"brain": plan.view.brain, "generation": plan.generation, "wanted": msgspec.json.encode(wanted).decode()}
    return dict(reader.rows(SQL["postings"], params))
