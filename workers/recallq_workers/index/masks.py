"""A predicate's verdict on every item of a brain, as an array.

With it, eligibility comes before ranking at the cost of an array look-up. The verdicts come from
SQL, and are kept: at another epoch only the new items, and those that the epochs between touched, are asked about.
"""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.access.eligibility import Predicate, View, eligible, indexed
from recallq_shared.storage.database import named_queries
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
_MEMBER = np.dtype([("id", ">i4"), ("length", ">i2")])
_serials = itertools.count()


@dataclass(frozen=True, slots=True)
class Mask:
    epoch: int
    latest_epoch: int
    lengths: NDArray[np.uint16]
    """By item ID. It is 0 for an item that fails the predicate."""
    count: int
    total_length: int
    serial: int = field(default_factory=lambda: next(_serials))

    @classmethod
    def of(cls, view: View, lengths: NDArray[np.uint16]) -> "Mask":
        return cls(
            view.epoch, view.latest_epoch, lengths, int(np.count_nonzero(lengths)), int(lengths.sum(dtype=np.int64))
        )

    def keep(self, ids: Collection[int]) -> list[int]:
        lengths, size = self.lengths.data, len(self.lengths)
        return [int(item) for item in ids if item < size and lengths[item]]

    def without(self, view: View, ids: Collection[int]) -> "Mask":
        lengths = self.lengths.copy()
        lengths[self.keep(ids)] = 0
        return Mask.of(view, lengths)


_masks: BoundedCache[Mask] = BoundedCache(64 * 2**20, lambda mask: mask.lengths.nbytes)


def statistics_mask(reader: Reader, view: View, generation: int) -> Mask:
    key = (view.brain, generation, view.filters.mode == "history", view.filters.snapshots)
    return _at_hand(key, view) or _work_out(reader, view, key, indexed(view))


def eligibility_mask(reader: Reader, view: View) -> Mask:
    key = (view.brain, msgspec.json.encode(view.filters, order="deterministic"), view.last_expiry)
    return _at_hand(key, view) or _work_out(reader, view, key, eligible(view))


def _at_hand(key: tuple[object, ...], view: View) -> Mask | None:
    mask = _masks.get(key)
    return mask if mask and (mask.epoch, mask.latest_epoch) == (view.epoch, view.latest_epoch) else None


def _work_out(reader: Reader, view: View, key: tuple[object, ...], predicate: Predicate) -> Mask:
    lengths = np.zeros(view.last_item + 1, dtype=np.uint16)
    params = predicate.params | {"last_item": view.last_item}
    if known := _masks.get(key):
        shared = min(len(known.lengths), len(lengths))
        lengths[:shared] = known.lengths[:shared]
        params |= {
            "first_new": shared,
            "since": min(known.epoch, view.epoch),
            "until": max(known.latest_epoch, view.latest_epoch),
        }
    [(members, touched)] = reader.rows(SQL["changed" if known else "all"].format(predicate.sql), params, tailored=True)
    asked = np.frombuffer(touched or b"", dtype=">i4")
    lengths[asked[asked < len(lengths)]] = 0
    passed = np.frombuffer(members or b"", dtype=_MEMBER)
    lengths[passed["id"]] = passed["length"]
    mask = Mask.of(view, lengths)
    _masks.put(key, mask)
    return mask
