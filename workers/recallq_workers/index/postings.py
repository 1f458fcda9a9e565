"""Reading postings. A term's list only ever grows at its end, so a worker keeps it and fetches what is new."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.database import named_queries
from recallq_shared.storage.postings import BLOCK_ITEMS
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader
from recallq_workers.index.recent_postings import recent_postings
from recallq_workers.ranking.corpus import NO_POSTINGS, Postings

SQL = named_queries(__file__)
_ENTRY = np.dtype([("id", "<i4"), ("count", "u1")])


@dataclass(slots=True)
class _Term:
    upto: int
    """It is complete up to this item."""
    whole: Postings
    masked: tuple[tuple[int, int], Postings] | None = None
    """The list as filtered by the last pair of masks, with those masks' serial numbers."""

    def extended(self, blocks: Sequence[bytes | bytearray], upto: int) -> "_Term":
        read = np.frombuffer(b"".join(blocks), _ENTRY)
        items, counts = read["id"].copy(), read["count"].copy()
        if self.upto or items.item(-1) > upto:
            new = slice(*items.searchsorted((self.upto, upto), side="right"))
            items = np.concatenate((self.whole.items, items[new]))
            counts = np.concatenate((self.whole.counts, counts[new]))
        return _Term(upto, Postings(len(items), items, counts))

    def through(self, statistics: Mask, visible: Mask) -> Postings:
        if not self.whole.frequency or visible.count == visible.last_item == self.upto:
            return self.whole
        masks, masked = (statistics.serial, visible.serial), self.masked
        if masked and masked[0] == masks:
            return masked[1]
        items, counts = self.whole.items, self.whole.counts
        kept = visible.among(items)
        if visible.count == statistics.count:
            frequency = len(kept)
        elif masked and masked[0][0] == statistics.serial:
            frequency = masked[1].frequency
        elif statistics.count == statistics.last_item == self.upto:
            frequency = len(items)
        else:
            frequency = int(np.count_nonzero(statistics.lengths(items)))
        postings = Postings(frequency, items.take(kept), counts.take(kept))
        self.masked = masks, postings
        return postings


_UNREAD = _Term(0, NO_POSTINGS)
_terms: BoundedCache[_Term] = BoundedCache(96 * 2**20, lambda term: 2 * _ENTRY.itemsize * term.whole.frequency)


def read_postings(
    reader: Reader, plan: Plan, terms: Collection[str], statistics: Mask, visible: Mask
) -> dict[str, Postings]:
    """Each term's postings. `visible` must be a subset of `statistics`."""
    brain, generation, upto = reader.cache_key, plan.generation, plan.view.last_item
    held = {term: _terms.get((brain, generation, term)) or _UNREAD for term in terms}
    if behind := {term: known for term, known in held.items() if known.upto < upto}:
        recent = recent_postings(reader, plan)
        far_behind = {term: known for term, known in behind.items() if known.upto < recent.after}
        stored = _new_blocks(reader, plan, far_behind) if far_behind else {}
        # Most terms that a recall looks for are in no item.
        absent = _Term(upto, NO_POSTINGS)
        for term, known in behind.items():
            if blocks := stored.get(term) if term in far_behind else recent.since(term, known.upto):
                held[term] = known.extended(blocks, upto)
            else:
                held[term] = _Term(upto, known.whole) if known.whole.frequency else absent
        _terms.update({(brain, generation, term): held[term] for term in behind})
    return {term: known.through(statistics, visible) for term, known in held.items()}


def indexed_terms(reader: Reader, plan: Plan, terms: Collection[str]) -> set[str]:
    params = {"brain": plan.view.brain, "generation": plan.generation, "terms": msgspec.json.encode(terms).decode()}
    return {term for (term,) in reader.rows(SQL["indexed"], params)}


def _new_blocks(reader: Reader, plan: Plan, terms: Mapping[str, _Term]) -> Mapping[str, list[bytes]]:
    wanted: defaultdict[int, list[str]] = defaultdict(list)
    for term, known in terms.items():
        wanted[(known.upto + 1) // BLOCK_ITEMS].append(term)
    params = {"brain": plan.view.brain, "generation": plan.generation, "wanted": msgspec.json.encode(wanted).decode()}
    blocks: defaultdict[str, list[bytes]] = defaultdict(list)
    for term, entries in reader.rows(SQL["postings"], params):
        blocks[term].append(entries)
    return blocks
