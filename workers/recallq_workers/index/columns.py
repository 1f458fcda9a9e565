"""A few numbers for each item of a brain, in arrays by item ID."""

import numpy as np
from numpy.typing import NDArray

from recallq_shared.access.eligibility import View
from recallq_workers.index.masks import Ids

POSITION_BITS = 26
NO_PLACE = 0
ROW = np.dtype(
    [("id", ">i4"), ("length", ">i2"), ("recut", "?")]
    + [(name, ">i8") for name in ("from_epoch", "to_epoch", "place", "snapshot")]
)
"""As `mirror.sql` sends an item."""


class Columns:
    """New items go at the end. Of an item that is there, only the epochs change, so reading needs no lock."""

    def __init__(self) -> None:
        self.length = np.zeros(1, np.uint16)
        """In words. 0 once the item is purged."""
        self.recut = np.zeros(1, np.bool_)
        self.from_epoch = np.zeros(1, np.int64)
        self.to_epoch = np.zeros(1, np.int64)
        """0 once the item is erased."""
        self.place = np.zeros(1, np.int64)
        """Its source's ID in the high bits and its position in the low ones, or `NO_PLACE`."""
        self.snapshot = np.zeros(1, np.int64)
        self.changed_at = np.zeros(1, np.int64)
        """No later epoch has touched it."""

    @property
    def nbytes(self) -> int:
        return len(self.length) * (ROW.itemsize + 4)

    def write(self, rows: NDArray[np.void], touched: Ids, last_item: int, epoch: int) -> None:
        """A touched item that has no row has been purged."""
        if last_item >= len(self.length):
            for name, column in list(vars(self).items()):
                setattr(self, name, np.pad(column, (0, last_item * 9 // 8 + 64 - len(column))))
        ids = rows["id"].astype(np.intp)
        for name in (ROW.names or ())[1:]:
            getattr(self, name)[ids] = rows[name]
        self.changed_at[ids] = epoch
        if len(touched):
            purged = np.setdiff1d(touched, ids)
            self.length[purged], self.to_epoch[purged], self.changed_at[purged] = 0, 0, epoch

    def counted(self, view: View) -> NDArray[np.bool_]:
        """By ID, the items that word statistics are counted over: those of `eligibility.indexed`."""
        held = slice(view.last_item + 1)
        counted = self.to_epoch[held] > view.epoch
        if view.filters.mode == "history":
            counted |= (self.to_epoch[held] > 0) & ~self.recut[held]
        counted &= self.from_epoch[held] <= view.epoch
        code = self.snapshot[held].nonzero()[0]
        if len(code):
            counted[code] &= np.isin(self.snapshot[code], view.filters.snapshots)
        return counted
