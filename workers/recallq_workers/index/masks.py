"""A mask is a set of a brain's items. It never changes once it is made."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from recallq_shared.lazy import lazy

Ids = NDArray[np.int32]
Flags = NDArray[np.bool_]

SPARSE_BELOW = 1 / 32
"""A mask with less than this share of a brain's items lists them, so that its cost does not grow with the brain."""
_serials = itertools.count()


def ids_in(sent: bytes | None) -> Ids:
    """From SQL's `string_agg(int4send(id), '')`."""
    return np.frombuffer(sent or b"", ">i4").astype(np.int32)


class Mask(ABC):
    def __init__(self, last_item: int, count: int, nbytes: int) -> None:
        self.last_item, self.count, self.nbytes = last_item, count, nbytes + 1000
        self.serial = next(_serials)
        """Names this mask in what is derived from it."""

    @staticmethod
    def of(last_item: int, ids: Ids) -> "Mask":
        """`ids` are distinct, in any order."""
        if len(ids) < last_item * SPARSE_BELOW:
            return _Sparse(last_item, np.sort(ids))
        flags = np.zeros(last_item + 2, np.bool_)
        flags[ids] = True
        return _Dense(flags)

    @staticmethod
    def of_flags(by_id: Flags) -> "Mask":
        return _Dense(np.append(by_id, False))

    @property
    @abstractmethod
    def ids(self) -> Ids:
        """In ascending order."""

    @property
    @abstractmethod
    def flags(self) -> Flags:
        """By ID. They end in one more False, which stands for every later item."""

    @abstractmethod
    def has(self, ids: Ids) -> Flags: ...

    @abstractmethod
    def changed(self, last_item: int, removed: Ids, added: Ids) -> "Mask":
        """An item may be both removed and added; if it is in the mask and is added, it must be."""

    def among(self, ascending: Ids) -> NDArray[np.intp]:
        """The positions in `ascending` of the mask's items."""
        return self.has(ascending).nonzero()[0]

    def count_among(self, ascending: Ids) -> int:
        return len(self.among(ascending))

    def keep(self, ids: Collection[int]) -> list[int]:
        asked = np.fromiter(ids, np.int32, len(ids))
        return list(asked[self.has(asked)].tolist())

    def where(self, verdicts: Sequence[tuple[Ids, Flags]]) -> "Mask":
        """Given all its items in ascending pieces, with whether each passes, those that do."""
        if sum([np.count_nonzero(passes) for _, passes in verdicts]) < self.last_item * SPARSE_BELOW:
            return Mask.of(self.last_item, np.concatenate([ids.compress(passes) for ids, passes in verdicts]))
        flags = np.zeros(self.last_item + 2, np.bool_)
        for ids, passes in verdicts:
            flags[slice(ids[0], ids[-1] + 1) if ids[-1] - ids[0] + 1 == len(ids) else ids] = passes
        return _Dense(flags)

    def without(self, ids: Collection[int]) -> "Mask":
        return self.changed(self.last_item, np.asarray(ids, np.int32), np.empty(0, np.int32))


class _Dense(Mask):
    def __init__(self, flags: Flags) -> None:
        super().__init__(len(flags) - 2, int(np.count_nonzero(flags)), flags.nbytes)
        self._flags = flags

    @property
    def ids(self) -> Ids:
        return self._flags.nonzero()[0].astype(np.int32)

    @property
    def flags(self) -> Flags:
        return self._flags

    def has(self, ids: Ids) -> Flags:
        return self._flags.take(ids, mode="clip")

    def count_among(self, ascending: Ids) -> int:
        if self.last_item - self.count >= len(ascending) * SPARSE_BELOW:
            return int(np.count_nonzero(self.has(ascending)))
        return int(ascending.searchsorted(np.int32(self.last_item), side="right")) - self._others.count_among(ascending)

    @lazy
    def _others(self) -> Mask:
        return _Sparse(self.last_item, (~self._flags[:-1]).nonzero()[0].astype(np.int32))

    def keep(self, ids: Collection[int]) -> list[int]:
        # For the few IDs that are usually asked about, this is quicker than making an array of them.
        flags, last_item = self._flags.data, self.last_item
        return [int(item) for item in ids if item <= last_item and flags[item]]

    def changed(self, last_item: int, removed: Ids, added: Ids) -> Mask:
        flags, shared = np.zeros(last_item + 2, np.bool_), min(last_item, self.last_item) + 1
        flags[:shared] = self._flags[:shared]
        flags[removed[removed <= last_item]] = False
        flags[added] = True
        return _Dense(flags)


class _Sparse(Mask):
    def __init__(self, last_item: int, ascending: Ids) -> None:
        super().__init__(last_item, len(ascending), ascending.nbytes)
        self._ids = ascending

    @property
    def ids(self) -> Ids:
        return self._ids

    @property
    def flags(self) -> Flags:
        flags = np.zeros(self.last_item + 2, np.bool_)
        flags[self._ids] = True
        return flags

    def has(self, ids: Ids) -> Flags:
        if not self.count:
            return np.zeros(len(ids), np.bool_)
        return np.asarray(self._ids.take(self._ids.searchsorted(ids), mode="clip") == ids)

    def among(self, ascending: Ids) -> NDArray[np.intp]:
        if len(ascending) <= self.count:
            return super().among(ascending)
        at = ascending.searchsorted(self._ids)
        return np.asarray(at[ascending.take(at, mode="clip") == self._ids])

    def changed(self, last_item: int, removed: Ids, added: Ids) -> Mask:
        kept = self._ids[: self._ids.searchsorted(last_item, side="right")]
        return Mask.of(last_item, np.concatenate((kept[~np.isin(kept, removed)] if len(removed) else kept, added)))
