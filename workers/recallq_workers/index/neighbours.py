"""The items just before and after an item in its source. They are those whose places differ by little."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_workers.index.columns import NO_PLACE
from recallq_workers.index.masks import Ids, Mask
from recallq_workers.index.mirror import Mirror

MAX_UNMERGED = 4096


class _Run(NamedTuple):
    """The items of a range of IDs, sorted by place."""

    upto: int
    places: NDArray[np.int64]
    ids: Ids


class _Places:
    """The newest items are sorted apart, so that a write does not cost a sort of the whole brain."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []

    @property
    def nbytes(self) -> int:
        return 12 * sum([len(run.ids) for run in self._runs])

    def runs(self, mirror: Mirror) -> list[_Run]:
        runs, upto = self._runs, mirror.last_item
        if not runs or runs[-1].upto < upto:
            kept = runs[:1] if runs and MAX_UNMERGED < runs[0].upto > upto - MAX_UNMERGED else []
            first = kept[0].upto + 1 if kept else 1
            places = mirror.columns.place[first : upto + 1]
            order = places.argsort(kind="stable")[np.count_nonzero(places == NO_PLACE) :]
            self._runs = runs = [*kept, _Run(upto, places[order], (order + first).astype(np.int32))]
        return runs


def neighbours(mirror: Mirror, epoch: int, mask: Mask, ids: Collection[int], reach: int) -> dict[int, dict[int, int]]:
    """For each of the items that the mask has, those of its neighbours that it has, by offset."""
    found: dict[int, dict[int, int]] = {item: {} for item in mask.keep(ids)}
    if not found:
        return found
    runs, columns = mirror.part(_Places).runs(mirror), mirror.columns
    asked = np.fromiter(found, np.intp, len(found))
    places, centres, others = columns.place[asked], [], []
    for run in runs:
        first, end = run.places.searchsorted(places - reach), run.places.searchsorted(places + (reach + 1))
        counts = end - first
        centres.append(repeated := asked.repeat(counts))
        others.append(run.ids[np.arange(len(repeated)) + (end - counts.cumsum()).repeat(counts)])
    centre, other = np.concatenate(centres), np.concatenate(others)
    offset = columns.place[other] - columns.place[centre]
    # An item of an earlier version has the neighbours that it had when it was last current.
    then = np.minimum(columns.to_epoch[centre] - 1, epoch)
    kept = (
        (columns.from_epoch[other] <= then) & (columns.to_epoch[other] > then) & mask.has(other) & (offset != 0)
    ).nonzero()[0]
    if len(runs) > 1:
        kept = kept[offset[kept].argsort(kind="stable")]
    for item, at, neighbour in zip(centre[kept].tolist(), offset[kept].tolist(), other[kept].tolist(), strict=True):
        found[item][at] = neighbour
    return found
