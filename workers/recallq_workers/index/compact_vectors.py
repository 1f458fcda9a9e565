"""Every vector of a large brain in about a quarter of its size, to find the few that are worth scoring exactly.

Each is kept twice, less the mean of the first ones: as one byte for each dimension, and as one bit for each sign. The
bits lie in *planes*, one for each dimension, with a bit for each item. A search reads only the planes in which the
query is strongest, counts each item's votes there, and scores the best few thousand by their bytes.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from recallq_workers.index.masks import Flags, Ids, Mask
from recallq_workers.ranking.corpus import Vector

VOTING_SHARE, FEWEST_VOTING = 0.25, 96
"""How many of the query's dimensions vote. The strongest third of those have two votes."""
SHORTLIST = 2000
SHORTLIST_AT = 100_000
"""Among this many items, so many are scored by their bytes. Among four times as many, twice as many are."""
MAX_EXACT = 4096
"""Among up to this many items the search is exact: all are scored by their bytes, or else as they are stored."""
VOTES_PER_ROW = 50
"""Scoring one item by its bytes takes about as long as counting the votes of this many."""
ROUNDING = 1.2
"""In steps of an item's scale, the most that rounding is taken to move its cosine: four standard deviations."""
_WORD = 64

Plane = NDArray[np.uint64]
Digit = tuple[Plane, int]
"""One binary digit of a number for each item, and its place."""


def row_bytes(dimension: int) -> int:
    return dimension + -(-dimension // 8) + 4


class CompactVectors:
    """By item ID. One thread at a time extends it, holding `loading`. Searching needs no lock."""

    def __init__(self) -> None:
        self.upto = 0
        self.lacking: tuple[int, Ids] = 0, np.empty(0, np.int32)
        """An epoch, and those of the items up to `upto` that had no vector then."""
        self.loading = threading.Lock()
        self._centre: Vector | None = None
        self._bytes, self._scales = np.empty((0, 0), np.int8), np.empty(0, np.float32)
        """The scale is 0 for an item with no vector."""
        self._planes = np.empty((0, 0), np.uint64)
        """After those of the dimensions comes one of the items that have a vector."""

    @property
    def nbytes(self) -> int:
        return self.upto * row_bytes(self._bytes.shape[1])

    def make_room(self, last_item: int, dimension: int) -> None:
        if last_item >= (held := len(self._scales)):
            # The system supplies no memory for the rows that are never written.
            words = last_item * 3 // 2 // _WORD + 1
            planes, rows = np.zeros((dimension + 1, words), np.uint64), np.zeros((words * _WORD, dimension), np.int8)
            if held:
                planes[:, : held // _WORD], rows[: self.upto + 1] = self._planes, self._bytes[: self.upto + 1]
            self._planes, self._bytes, self._scales = planes, rows, np.pad(self._scales, (0, len(rows) - held))

    def write(self, ids: Ids, vectors: NDArray[np.float16]) -> None:
        if not len(ids):
            return
        rest = vectors.astype(np.float32)
        if self._centre is None:
            self._centre = rest.mean(axis=0)
        rest -= self._centre
        scales = np.maximum(np.abs(rest).max(axis=1), 1e-4) / 127
        self._bytes[ids], self._scales[ids] = np.rint(rest / scales[:, None]), scales
        words = np.unique(ids // _WORD)
        rows = (words[:, None] * _WORD + np.arange(_WORD)).ravel()
        self._planes[:, words] = _packed(np.vstack(((self._bytes[rows] > 0).T, self._scales[rows] > 0)))

    def candidates(self, visible: Mask, upto: int, vector: Vector, limit: int) -> Ids:
        """Of the mask's items up to `upto`, the `limit` nearest, with any that rounding may have put behind them."""
        if self._centre is None:
            return np.empty(0, np.int32)
        wanted = max(int(SHORTLIST * max(visible.count / SHORTLIST_AT, 0.25) ** 0.5), 16 * limit)
        if visible.count <= max(wanted + upto // VOTES_PER_ROW, MAX_EXACT):
            ids = visible.ids
            ids = ids[ids <= upto]
            ids = ids[self._scales[ids] > 0]
        else:
            ids = self._elected(_packed(visible.flags[: upto + 1]), vector - self._centre, wanted)
        if len(ids) <= limit:
            return ids
        pieces = (
            self._bytes.take(ids[at : at + 256], axis=0).astype(np.float32) @ vector for at in range(0, len(ids), 256)
        )
        scales = self._scales[ids]
        cosines, doubt = np.concatenate(list(pieces)) * scales, ROUNDING * scales
        return np.asarray(ids[cosines + doubt >= np.partition(cosines - doubt, -limit)[-limit]])

    def _elected(self, eligible: Plane, query: Vector, wanted: int) -> Ids:
        """A dimension votes for the items that have the query's sign in it."""
        planes, is_positive = self._planes[:, : len(eligible)], (query > 0).tolist()
        voting = np.argsort(-np.abs(query))[: max(int(VOTING_SHARE * len(query)), FEWEST_VOTING)].tolist()
        votes: tuple[list[Digit], list[Digit]] = [], []
        for rank, dimension in enumerate(voting):
            votes[is_positive[dimension]].append((planes[dimension], int(rank < len(voting) // 3)))
        # To invert a sum's digits is to take it from a constant.
        against = [(~plane, place) for plane, place in _summed(votes[False])]
        return _greatest(_summed([*votes[True], *against]), eligible & planes[-1], wanted)


def _packed(flags: Flags) -> Plane:
    """Along the last axis."""
    packed = np.packbits(np.ascontiguousarray(flags), axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-flags.shape[-1] // _WORD)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def _summed(digits: Iterable[Digit]) -> list[Digit]:
    """Each item's sum, the lowest place first. It is a carry-save adder, which turns three digits into two."""
    waiting: defaultdict[int, list[Plane]] = defaultdict(list)

    def add(plane: Plane, place: int) -> None:
        while len(waiting[place]) == 2:
            one, other = waiting[place]
            odd = one ^ other
            waiting[place] = [odd ^ plane]
            odd &= plane
            odd |= one & other
            plane, place = odd, place + 1
        waiting[place].append(plane)

    for digit in digits:
        add(*digit)
    while pairs := [place for place, planes in waiting.items() if len(planes) == 2]:
        add(np.zeros_like(waiting[min(pairs)][0]), min(pairs))
    return [(waiting[place][0], place) for place in sorted(waiting)]


def _greatest(sums: list[Digit], tied: Plane, wanted: int) -> Ids:
    """Of the items in `tied`, the `wanted` with the greatest sums, and all that tie with the last."""
    ahead = np.zeros_like(tied)
    for plane, _ in reversed(sums):
        leading = tied & plane
        if np.bitwise_count(ahead | leading).sum() > wanted:
            tied = leading
        else:
            ahead, tied = ahead | leading, tied ^ leading
    return np.unpackbits((ahead | tied).view(np.uint8), bitorder="little").view(np.bool_).nonzero()[0].astype(np.int32)
