"""The vectors of the items that recalls have asked about, as they are stored. An item's vector never changes."""

import threading
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from recallq_workers.index.masks import Ids
from recallq_workers.ranking.corpus import Vector


class ExactVectors:
    """Rows are only ever added, so reading needs no lock."""

    precision: ClassVar[type[np.floating]] = np.float32

    def __init__(self) -> None:
        self.count = 0
        self._rows = np.empty((0, 0), self.precision)
        self._row_of = np.full(1, -1, np.int32)
        """By item ID. The last entry stands for every later item."""
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return self._rows.nbytes + self._row_of.nbytes

    def lacking(self, ids: Ids) -> Ids:
        return np.asarray(ids[self._row_of.take(ids, mode="clip") < 0])

    def vectors(self, ids: Ids) -> dict[int, Vector]:
        ids, rows = self._held(ids)
        return dict(zip(ids.tolist(), self._take(rows), strict=True))

    def cosines(self, ids: Ids, vector: Vector) -> tuple[Ids, NDArray[np.float32]]:
        """Of those of the items that have a vector."""
        ids, rows = self._held(ids)
        if not len(ids):
            return ids, np.empty(0, np.float32)
        # A matrix product would round each row by its place, and equal texts must tie.
        if len(rows) < self.count // 3:
            return ids, np.vecdot(self._take(rows), vector)
        count = self.count
        return ids, np.vecdot(self._rows[:count], vector)[rows]

    def add(self, ids: Ids, vectors: NDArray[np.float16], expected: int = 0) -> None:
        """`expected` is how many it will hold soon, so that it need not grow step by step."""
        if not len(ids):
            return
        with self._lock:
            is_new = self._row_of.take(ids, mode="clip") < 0
            ids, first, end = ids[is_new], self.count, self.count + int(is_new.sum())
            if end > len(self._rows):
                rows = np.empty((max(end, expected, first * 5 // 4 + 16), vectors.shape[1]), self.precision)
                rows[:first] = self._rows[:first].reshape(first, vectors.shape[1])
                self._rows = rows
            if (last := int(ids.max(initial=0))) + 1 >= len(self._row_of):
                self._row_of = np.append(self._row_of, np.full(last * 9 // 8 + 64 - len(self._row_of), -1, np.int32))
            self._rows[first:end], self.count = vectors[is_new], end
            self._row_of[ids] = np.arange(first, end)

    def _take(self, rows: Ids) -> NDArray[np.float32]:
        return self._rows.take(rows, axis=0).astype(np.float32, copy=False)

    def _held(self, ids: Ids) -> tuple[Ids, Ids]:
        rows = self._row_of.take(ids, mode="clip")
        return (ids, rows) if rows.min(initial=0) >= 0 else (ids[rows >= 0], rows[rows >= 0])


class HalfVectors(ExactVectors):
    """The same numbers in half the room, and slower to score. Beside compact vectors, few are scored at once."""

    precision = np.float16
