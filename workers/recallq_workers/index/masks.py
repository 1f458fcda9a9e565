"""A mask is a set of a brain's items, with each one's length in words. It never changes once it is made."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from recallq_shared.lazy import lazy

Ids = NDArray[np.int32]
Lengths = NDArray[np.uint16]

SPARSE_BELOW = 1 / 32
"""A mask with less than this share of a brain's items lists them, so that its cost does not grow with the brain."""
_serials = itertools.count()


class Mask(ABC):
    def __init__(self, last_item: int, lengths: Lengths, nbytes: int) -> None:
        self.last_item, self.count, self.nbytes = last_item, int(np.count_nonzero(lengths)), nbytes
        self._lengths = lengths
        self.serial = next(_serials)
        """Names this mask in the keys of what is derived from it."""

    @staticmethod
    def of(last_item: int, ids: Ids, lengths: Lengths) -> "Mask":
        """`ids` are distinct, in any order."""
        if len(ids) < last_item * SPARSE_BELOW:
            order = ids.argsort()
            return _Sparse(last_item, ids[order], lengths[order])
        by_id = np.zeros(last_item + 2, np.uint16)
        by_id[ids] = lengths
        return _Dense(by_id)

    @property
    @abstractmethod
    def ids(self) -> Ids:
        """In ascending order."""

    @lazy
    def total_length(self) -> int:
        return int(self._lengths.sum(dtype=np.int64))

    @abstractmethod
    def lengths(self, ids: Ids) -> Lengths:
        """0 for an item that is not in the mask."""

    @abstractmethod
    def changed(self, last_item: int, removed: Ids, added: Ids, lengths: Lengths) -> "Mask":
        """An item may be both removed and added; if it is in the mask and is added, it must be."""

    def among(self, ascending: Ids) -> NDArray[np.intp]:
        """The positions in `ascending` of the mask's items."""
        return self.lengths(ascending).nonzero()[0]

    def keep(self, ids: Collection[int]) -> list[int]:
        asked = np.fromiter(ids, np.int32, len(ids))
        return list(asked[self.lengths(asked) > 0].tolist())

    def only(self, ids: Ids) -> "Mask":
        """`ids` are distinct."""
        lengths = self.lengths(ids)
        return Mask.of(self.last_item, ids[lengths > 0], lengths[lengths > 0])

    def without(self, ids: Collection[int]) -> "Mask":
        return self.changed(self.last_item, np.asarray(ids, np.int32), np.empty(0, np.int32), np.empty(0, np.uint16))


class _Dense(Mask):
    def __init__(self, by_id: Lengths) -> None:
        """`by_id` ends in one more 0, which stands for every later item."""
        super().__init__(len(by_id) - 2, by_id, by_id.nbytes)

    @property
    def ids(self) -> Ids:
        return (self._lengths > 0).nonzero()[0].astype(np.int32)

    def lengths(self, ids: Ids) -> Lengths:
        return self._lengths.take(ids, mode="clip")

    def keep(self, ids: Collection[int]) -> list[int]:
        # For the few IDs that are usually asked about, this is quicker than making an array of them.
        by_id, last_item = self._lengths.data, self.last_item
        return [int(item) for item in ids if item <= last_item and by_id[item]]

    def changed(self, last_item: int, removed: Ids, added: Ids, lengths: Lengths) -> Mask:
        by_id, shared = np.zeros(last_item + 2, np.uint16), min(last_item, self.last_item) + 1
        by_id[:shared] = self._lengths[:shared]
        by_id[removed[removed <= last_item]] = 0
        by_id[added] = lengths
        return _Dense(by_id)


class _Sparse(Mask):
    def __init__(self, last_item: int, ascending: Ids, lengths: Lengths) -> None:
        super().__init__(last_item, lengths, ascending.nbytes + lengths.nbytes)
        self._ids = ascending

    @property
    def ids(self) -> Ids:
        return self._ids

    def lengths(self, ids: Ids) -> Lengths:
        if not self.count:
            return np.zeros(len(ids), np.uint16)
        at = self._ids.searchsorted(ids)
        return np.where(self._ids.take(at, mode="clip") == ids, self._lengths.take(at, mode="clip"), np.uint16(0))

    def among(self, ascending: Ids) -> NDArray[np.intp]:
        if len(ascending) <= self.count:
            return super().among(ascending)
        at = ascending.searchsorted(self._ids)
        return np.asarray(at[ascending.take(at, mode="clip") == self._ids])

    def changed(self, last_item: int, removed: Ids, added: Ids, lengths: Lengths) -> Mask:
        kept = (self._ids <= last_item) & ~np.isin(self._ids, removed)
        return Mask.of(
            last_item, np.concatenate((self._ids[kept], added)), np.concatenate((self._lengths[kept], lengths))
        )
