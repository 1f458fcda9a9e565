"""Every vector of a large brain in about a quarter of its size, to find the few that are worth scoring exactly.

Each is kept twice, less the mean of the first ones: as one bit for each dimension's sign, and as one byte. A search
counts the differing bits of all items, and scores the best thousand or so by their bytes.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from recallq_workers.index.masks import Ids, Mask
from recallq_workers.ranking.corpus import Vector

WEAKEST_SHARE = 0.45
"""The signs of this share of the query's dimensions, its smallest, say little and are not compared."""
SHORTLIST = 1000
SHORTLIST_AT = 100_000
"""Among this many items, so many are scored by their bytes. Among four times as many, twice as many are."""
MAX_EXACT = 4096
"""Among up to this many items the search is exact: all are scored by their bytes, or else as they are stored."""
ROUNDING = 1.2
"""In steps of an item's scale, the most that rounding is taken to move its cosine: four standard deviations."""
_BLOCK = 8192


def row_bytes(dimension: int) -> int:
    return dimension + 8 * _words(dimension) + 4


def _words(dimension: int) -> int:
    return -(-dimension // 64)


def _packed(signs: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """A column of words for each row of signs."""
    packed = np.zeros((len(signs), 8 * _words(signs.shape[1])), np.uint8)
    packed[:, : -(-signs.shape[1] // 8)] = np.packbits(signs, axis=1)
    return packed.view(np.uint64).T


class CompactVectors:
    """By item ID. One thread at a time extends it, holding `loading`. Searching needs no lock."""

    def __init__(self) -> None:
        self.upto = 0
        self.lacking: tuple[int, Ids] = 0, np.empty(0, np.int32)
        """An epoch, and those of the items up to `upto` that had no vector then."""
        self.loading = threading.Lock()
        self._centre: Vector | None = None
        self._bits, self._bytes = np.empty((0, 0), np.uint64), np.empty((0, 0), np.int8)
        self._scales = np.empty(0, np.float32)
        """0 for an item with no vector."""

    @property
    def nbytes(self) -> int:
        return self.upto * row_bytes(self._bytes.shape[1])

    def make_room(self, last_item: int, dimension: int) -> None:
        if last_item >= (held := len(self._scales)):
            # The system supplies no memory for the rows that are never written.
            size = last_item * 3 // 2 + 1
            bits, rows = np.zeros((_words(dimension), size), np.uint64), np.zeros((size, dimension), np.int8)
            if held:
                written = slice(self.upto + 1)
                bits[:, written], rows[written] = self._bits[:, written], self._bytes[written]
            self._bits, self._bytes, self._scales = bits, rows, np.pad(self._scales, (0, size - held))

    def write(self, ids: Ids, vectors: NDArray[np.float16]) -> None:
        if not len(ids):
            return
        rest = vectors.astype(np.float32)
        if self._centre is None:
            self._centre = rest.mean(axis=0)
        rest -= self._centre
        scales = np.maximum(np.abs(rest).max(axis=1), 1e-4) / 127
        self._bits[:, ids], self._bytes[ids] = _packed(rest > 0), np.rint(rest / scales[:, None])
        self._scales[ids] = scales

    def candidates(self, visible: Mask, upto: int, vector: Vector, limit: int) -> Ids:
        """Of the mask's items up to `upto`, the `limit` nearest, with any that rounding may have put behind them."""
        if self._centre is None:
            return np.empty(0, np.int32)
        wanted = max(int(SHORTLIST * max(visible.count / SHORTLIST_AT, 0.5) ** 0.5), 8 * limit)
        if visible.count <= max(wanted, MAX_EXACT):
            ids = self._held(visible, upto)
        else:
            ids = self._nearest_by_bits(visible, upto, vector - self._centre, wanted)
        if len(ids) <= limit:
            return ids
        pieces = (
            self._bytes.take(ids[at : at + 256], axis=0).astype(np.float32) @ vector for at in range(0, len(ids), 256)
        )
        scales = self._scales[ids]
        cosines, doubt = np.concatenate(list(pieces)) * scales, ROUNDING * scales
        return np.asarray(ids[cosines + doubt >= np.partition(cosines - doubt, -limit)[-limit]])

    def _held(self, visible: Mask, upto: int) -> Ids:
        ids = visible.ids
        ids = ids[ids <= upto]
        return np.asarray(ids[self._scales[ids] > 0])

    def _nearest_by_bits(self, visible: Mask, upto: int, query: Vector, wanted: int) -> Ids:
        size = np.abs(query)
        weakest = int(WEAKEST_SHARE * len(size))
        signs, compared = np.hsplit(_packed(np.array([query > 0, size >= np.partition(size, weakest)[weakest]])), 2)
        if visible.count < upto // 8 or len(lacking := self.lacking[1]) > visible.count // 8:
            ids = self._held(visible, upto)
            return ids[_least(_distances(self._bits.take(ids, axis=1), signs, compared), wanted)]
        distances, hidden = _distances(self._bits[:, : upto + 1], signs, compared), np.uint16(2**15)
        if visible.count < visible.last_item:
            distances |= ~visible.flags[: upto + 1] * hidden
        distances[0] = distances[lacking[lacking <= upto]] = hidden
        found = _least(distances, wanted)
        return np.asarray(found[(distances[found] < hidden) & (self._scales[found] > 0)], np.int32)


def _distances(bits: NDArray[np.uint64], signs: NDArray[np.uint64], compared: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """In blocks, which stay in the processor's cache from one step to the next."""
    distances = np.empty(bits.shape[1], np.uint16)
    for first in range(0, len(distances), _BLOCK):
        differing = bits[:, first : first + _BLOCK] ^ signs
        differing &= compared
        np.add.reduce(np.bitwise_count(differing), axis=0, dtype=np.uint16, out=distances[first : first + _BLOCK])
    return distances


def _least(distances: NDArray[np.uint16], wanted: int) -> NDArray[np.intp]:
    """The positions of the `wanted` least, and of all that tie with the last."""
    if len(distances) <= wanted:
        return np.arange(len(distances))
    return np.flatnonzero(distances <= np.partition(distances, wanted)[wanted])
