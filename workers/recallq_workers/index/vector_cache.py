"""The vectors that a worker keeps: one matrix for each space, which grows by the items that recalls ask about.

An item's vector never changes, so nothing here goes out of date. It holds items of all scopes: masks decide who sees
which.
"""

import threading
from functools import cache

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from recallq_shared.jobs.plans import Plan
from recallq_shared.settings import settings
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.masks import Ids, Mask
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.corpus import Vector

SQL = named_queries(__file__)
READ_AT_ONCE = 1024
"""The most vectors that one search reads. A larger scope is read over several, and searched in PostgreSQL meanwhile."""
IDLE_SECONDS = 600

_lock = threading.Lock()


class Matrix:
    """Rows are only ever added, so reading needs no lock."""

    def __init__(self, dimension: int) -> None:
        self.count = 0
        self._rows = np.empty((0, dimension), np.float32)
        self._row_of = np.full(1, -1, np.int32)
        """By item ID. The last entry stands for every later item."""

    @property
    def nbytes(self) -> int:
        return self._rows.nbytes + self._row_of.nbytes + 1000

    def lacking(self, ids: Ids) -> Ids:
        return np.asarray(ids[self._row_of.take(ids, mode="clip") < 0])

    def vectors(self, ids: Ids) -> dict[int, Vector]:
        ids, rows = self._held(ids)
        return dict(zip(ids.tolist(), self._rows[rows], strict=True))

    def cosines(self, ids: Ids, vector: Vector) -> tuple[Ids, NDArray[np.float32]]:
        """Of those of the items that have a vector."""
        ids, rows = self._held(ids)
        # A matrix product would round each row by its place, and equal texts must tie.
        if len(rows) < self.count // 4:
            return ids, np.vecdot(self._rows[rows], vector)
        count = self.count
        return ids, np.vecdot(self._rows[:count], vector)[rows]

    def add(self, ids: Ids, vectors: NDArray[np.float16], most_rows: int) -> None:
        """The caller holds the lock."""
        is_new = self._row_of.take(ids, mode="clip") < 0
        ids, first, end = ids[is_new], self.count, self.count + int(is_new.sum())
        if end > len(self._rows):
            rows = np.empty((max(end, min(end * 3 // 2, most_rows)), self._rows.shape[1]), np.float32)
            rows[:first] = self._rows[:first]
            self._rows = rows
        if (last := int(ids.max(initial=0))) + 1 >= len(self._row_of):
            self._row_of = np.pad(self._row_of, (0, last * 5 // 4 + 2 - len(self._row_of)), constant_values=-1)
        self._rows[first:end], self.count = vectors[is_new], end
        self._row_of[ids] = np.arange(first, end)

    def _held(self, ids: Ids) -> tuple[Ids, Ids]:
        rows = self._row_of.take(ids, mode="clip")
        return ids[rows >= 0], rows[rows >= 0]


@cache
def _matrices() -> TTLCache[tuple[int, int], Matrix]:
    return TTLCache(settings().vector_cache_mb * 2**20, IDLE_SECONDS, getsizeof=lambda matrix: matrix.nbytes)


def matrix_with(reader: Reader, plan: Plan, ids: Ids) -> Matrix:
    """A matrix with every vector that these items have."""
    matrix = _kept(reader, plan)
    return _completed(reader, plan, matrix, ids, matrix.lacking(ids))


def matrix_to_search(reader: Reader, plan: Plan, visible: Mask) -> Matrix | None:
    """A matrix with the vectors of the whole mask. None if they are too many to keep, or to read just now."""
    if visible.count > _most_rows(plan):
        return None
    matrix, ids = _kept(reader, plan), visible.ids
    if len(lacking := matrix.lacking(ids)) <= READ_AT_ONCE:
        return _completed(reader, plan, matrix, ids, lacking)
    # Reading a part pays only if the rest can follow, and if it pushes out nothing that other recalls are using.
    with _lock:
        room = (_matrices().maxsize - _matrices().currsize) // _row_bytes(plan)
    if plan.view.last_item <= _most_rows(plan) and len(lacking) <= room and not plan.indexing:
        _extend(reader, plan, matrix, lacking[:READ_AT_ONCE])
    return None


def _completed(reader: Reader, plan: Plan, matrix: Matrix, ids: Ids, lacking: Ids) -> Matrix:
    """The matrix with what it lacks of these items, or a new one with only them if it would grow too large."""
    if matrix.count + len(lacking) > _most_rows(plan):
        matrix, lacking = Matrix(plan.space.dimension), ids
    _extend(reader, plan, matrix, lacking)
    return matrix


def _row_bytes(plan: Plan) -> int:
    return 4 * plan.space.dimension


def _most_rows(plan: Plan) -> int:
    """One space may take half of the cache."""
    return int(_matrices().maxsize) // 2 // _row_bytes(plan)


def _kept(reader: Reader, plan: Plan) -> Matrix:
    key = reader.cache_key, plan.space.id
    with _lock:
        return _matrices().get(key) or Matrix(plan.space.dimension)


def _extend(reader: Reader, plan: Plan, matrix: Matrix, ids: Ids) -> None:
    """Read these items' vectors into the matrix, and keep it for another `IDLE_SECONDS`."""
    key, asked = (reader.cache_key, plan.space.id), {"brain": plan.view.brain, "space": plan.space.id}
    [(sent,)] = reader.rows(SQL["vectors"], asked | {"ids": id_array(ids.tolist())}) if len(ids) else [(None,)]
    with _lock:
        if sent:
            read = np.frombuffer(sent, [("id", ">i4"), ("header", "V4"), ("vector", ">f2", plan.space.dimension)])
            matrix.add(read["id"].astype(np.int32), read["vector"], _most_rows(plan))
        if matrix.nbytes <= _matrices().maxsize:
            _matrices()[key] = matrix
