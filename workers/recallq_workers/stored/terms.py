"""Reading postings. A term's list only ever grows at its end, so a worker keeps it and fetches what is new."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recallq_shared.database import named_queries
from recallq_shared.plans import Plan
from recallq_shared.postings import BLOCK_ITEMS
from recallq_workers.corpus import Postings
from recallq_workers.stored.masks import Mask
from recallq_workers.stored.memory import Memory
from recallq_workers.stored.reader import Reader

SQL = named_queries(__file__)
_ENTRY = np.dtype([("id", "<i4"), ("count", "u1")])


@dataclass(slots=True)
class _Term:
    upto: int
    """It is complete up to this item."""
    items: NDArray[np.int32]
    counts: NDArray[np.uint8]
    masked: tuple[tuple[int, int], Postings] | None = None
    """What the last pair of masks made of it."""

    @property
    def nbytes(self) -> int:
        return 12 * len(self.items)

    def extended(self, entries: bytes, upto: int) -> "_Term":
        if not entries:
            return _Term(upto, self.items, self.counts)
        read = np.frombuffer(entries, dtype=_ENTRY)
        new = read[slice(*read["id"].searchsorted((self.upto, upto), side="right"))]
        return _Term(upto, np.concatenate((self.items, new["id"])), np.concatenate((self.counts, new["count"])))

    def through(self, statistics: Mask, visible: Mask) -> Postings:
        if not len(self.items):
            return _NONE
        masks, masked = (statistics.serial, visible.serial), self.masked
        if masked and masked[0] == masks:
            return masked[1]
        items, counts = self.items, self.counts
        if self.upto >= len(visible.lengths):
            end = items.searchsorted(len(visible.lengths))
            items, counts = items[:end], counts[:end]
        frequency = int(np.count_nonzero(statistics.lengths.take(items)))
        lengths = visible.lengths.take(items)
        if np.count_nonzero(lengths) < len(items):
            kept = lengths.nonzero()[0]
            items, counts, lengths = items[kept], counts[kept], lengths[kept]
        self.masked = masks, Postings(frequency, items, counts, lengths)
        return self.masked[1]


_UNREAD = _Term(0, np.empty(0, dtype=np.int32), np.empty(0, dtype=np.uint8))
_NONE = Postings(0, _UNREAD.items, _UNREAD.counts, np.empty(0, dtype=np.uint16))
_terms: Memory[_Term] = Memory(96 * 1024 * 1024)


def read_postings(
    reader: Reader, plan: Plan, terms: Collection[str], statistics: Mask, visible: Mask
) -> dict[str, Postings]:
    brain, generation, upto = plan.view.brain, plan.generation, plan.view.last_item
    held = {term: _terms.get((brain, generation, term)) or _UNREAD for term in terms}
    if behind := [term for term, known in held.items() if known.upto < upto]:
        blocks = [(held[term].upto + 1) // BLOCK_ITEMS for term in behind]
        rows = reader.rows(
            SQL["postings"], {"brain": brain, "generation": generation, "terms": behind, "blocks": blocks}
        )
        for term, (entries,) in zip(behind, rows, strict=True):
            held[term] = held[term].extended(entries, upto)
            _terms.put((brain, generation, term), held[term])
    return {term: known.through(statistics, visible) for term, known in held.items()}
