"""The items just before and after an item in its source."""

from collections.abc import Collection
from dataclasses import dataclass, field

from recallq_shared.access.eligibility import View
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.constants import REACH

SQL = named_queries(__file__)


@dataclass(slots=True)
class _Neighbours:
    epoch: int
    by_offset: dict[int, int] = field(default_factory=dict)
    fill_every_place: bool = False

    def hold_at(self, view: View, visible: set[int]) -> bool:
        """A place has one current item. So if all are filled by items that still are, no write has changed them."""
        are_current = view.filters.mode != "history" and visible.issuperset(self.by_offset.values())
        return self.epoch == view.epoch or (self.fill_every_place and are_current)


_neighbours: BoundedCache[_Neighbours] = BoundedCache(8 * 2**20, lambda _: 200)


def read_neighbours(
    reader: Reader, view: View, mask: Mask, ids: Collection[int], reach: int
) -> dict[int, dict[int, int]]:
    """For each of the items that the mask has, those of its neighbours that it has, by offset."""
    widest, wanted = max(reach, REACH), mask.keep(ids)
    within = reader.cache_key, widest
    held = {item: known for item in wanted if (known := _neighbours.get((within, item)))}
    visible = _visible_among(mask, held)
    if read := {i: _Neighbours(view.epoch) for i in wanted if i not in held or not held[i].hold_at(view, visible)}:
        asked = {"brain": view.brain, "ids": id_array(read), "reach": widest, "epoch": view.epoch}
        for item, position, offset, other in reader.rows(SQL["neighbours"], asked):
            read[item].by_offset[offset] = other
            read[item].fill_every_place = len(read[item].by_offset) == min(position, widest) + widest
        _neighbours.update({(within, item): each for item, each in read.items()})
        held, visible = held | read, visible | _visible_among(mask, read)
    return {
        item: {at: other for at, other in held[item].by_offset.items() if abs(at) <= reach and other in visible}
        for item in wanted
    }


def _visible_among(mask: Mask, found: dict[int, _Neighbours]) -> set[int]:
    return set(mask.keep([other for each in found.values() for other in each.by_offset.values()]))
