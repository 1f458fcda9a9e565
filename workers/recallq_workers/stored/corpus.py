"""The corpus of one recall, read from PostgreSQL."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.database import named_queries
from recallq_shared.plans import Plan
from recallq_workers.corpus import Item, Mention, Postings, Vector
from recallq_workers.stored import claims, vectors
from recallq_workers.stored.masks import Mask, eligibility_mask, statistics_mask
from recallq_workers.stored.memory import Memory
from recallq_workers.stored.reader import Reader
from recallq_workers.stored.terms import read_postings

SQL = named_queries(__file__)
_decode_description = msgspec.msgpack.Decoder(tuple[dict[str, int], tuple[Mention, ...]]).decode
DECODED_GROWTH = 8


@dataclass(frozen=True, slots=True)
class _Kept:
    """An item never changes, and the merger reads much of what the graph just read. The mask says who may see it."""

    item: Item
    nbytes: int


_items: Memory[_Kept] = Memory(24 * 1024 * 1024)


class StoredCorpus:
    def __init__(self, reader: Reader, plan: Plan) -> None:
        self.reader, self.plan = reader, plan

    @cached_property
    def _statistics(self) -> Mask:
        return statistics_mask(self.reader, self.plan.view, self.plan.generation)

    @cached_property
    def _visible(self) -> Mask:
        mask = eligibility_mask(self.reader, self.plan.view)
        return mask.without(self.plan.view, self.plan.prior.items) if self.plan.prior.items else mask

    @property
    def size(self) -> int:
        return self._statistics.count

    @property
    def mean_length(self) -> float:
        return self._statistics.total_length / self.size if self.size else 1.0

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        return self._visible.lengths.take(ids)

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return read_postings(self.reader, self.plan, terms, self._statistics, self._visible)

    def eligible(self, ids: Collection[int]) -> set[int]:
        return set(self._visible.keep(ids))

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        brain, generation = self.plan.view.brain, self.plan.generation
        held = {item: _items.get((brain, generation, item)) for item in self._visible.keep(ids)}
        unread = [item for item, known in held.items() if known is None]
        for *columns, lineage, description in self._rows("items", unread, generation=generation):
            columns += (tuple(lineage), *_decode_description(description))
            item = Item(*columns)
            held[item.id] = kept = _Kept(item, len(item.text) + DECODED_GROWTH * len(description))
            _items.put((brain, generation, item.id), kept)
        return {item: known.item for item, known in held.items() if known}

    def nearest(self, vector: Vector, limit: int) -> list[tuple[int, float]]:
        return vectors.nearest(self.reader, self.plan, self._visible, vector, limit)

    def vectors(self, ids: Collection[int]) -> Mapping[int, NDArray[np.floating]]:
        return vectors.read(self.reader, self.plan, self._visible.keep(ids))

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        around: dict[int, dict[int, int]] = {item: {} for item in self._visible.keep(ids)}
        rows = self._rows("beside", list(around), reach=reach, epoch=self.plan.view.epoch)
        visible = self.eligible([other for _, _, other in rows])
        for item, offset, other in rows:
            if other in visible:
                around[item][offset] = other
        return around

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return claims.provenance(self.reader, self.plan.view, self._visible, ids)

    def _rows(self, name: str, ids: list[int], **params: int) -> list[Any]:
        asked = {"brain": self.plan.view.brain, "ids": vectors.id_array(ids), **params}
        return self.reader.rows(SQL[name], asked) if ids else []
