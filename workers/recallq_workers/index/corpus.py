"""The corpus of one recall, read from PostgreSQL."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.jobs.plans import Plan
from recallq_shared.lazy import lazy
from recallq_shared.sources.roles import role_of
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index import claims, vectors
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.eligible import eligibility_mask, statistics_mask
from recallq_workers.index.masks import Mask
from recallq_workers.index.neighbours import read_neighbours
from recallq_workers.index.postings import indexed_terms, read_postings
from recallq_workers.index.reader import Reader
from recallq_workers.index.vector_cache import matrix_with
from recallq_workers.ranking.corpus import Item, Mention, Postings, Vector

SQL = named_queries(__file__)
_decode_description = msgspec.msgpack.Decoder(tuple[dict[str, int], tuple[Mention, ...]]).decode


@dataclass(frozen=True, slots=True)
class Origin:
    """What attribution needs beyond what ranking read."""

    version: int | None
    span: list[int]
    historical: bool
    attribution: dict[str, Any] | None
    metadata: dict[str, Any] | None
    claim: dict[str, Any] | None = None


def _item_bytes(item: Item) -> int:
    return len(item.text) + 90 * len(item.terms) + 300 * len(item.mentions)


# Cached values never change, and the merge stage reads much of what the graph stage just read. The caches hold items of
# all scopes: masks decide who sees which.
_items: BoundedCache[Item] = BoundedCache(64 * 2**20, _item_bytes)
_origins: BoundedCache[Origin] = BoundedCache(4 * 2**20, lambda origin: len(str(origin.metadata)))


class StoredCorpus:
    def __init__(self, reader: Reader, plan: Plan) -> None:
        self.reader, self.plan = reader, plan
        self.items_read: dict[int, Item] = {}

    @lazy
    def _statistics(self) -> Mask:
        return statistics_mask(self.reader, self.plan.view, self.plan.generation)

    @lazy
    def _visible(self) -> Mask:
        mask = eligibility_mask(self.reader, self.plan.view)
        return mask.without(self.plan.prior.items) if self.plan.prior.items else mask

    @property
    def size(self) -> int:
        return self._statistics.count

    @property
    def mean_length(self) -> float:
        return self._statistics.total_length / self.size if self.size else 1.0

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        return self._visible.lengths(ids)

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return read_postings(self.reader, self.plan, terms, self._statistics, self._visible)

    def indexed(self, terms: Collection[str]) -> set[str]:
        return indexed_terms(self.reader, self.plan, terms)

    def eligible(self, ids: Collection[int]) -> set[int]:
        return set(self._visible.keep(ids))

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        def read(unread: list[int]) -> dict[int, Item]:
            items = {}
            rows = self._rows("items", unread, generation=self.plan.generation)
            for *columns, speaker, occurred_at, lineage, description, role, user in rows:
                columns += (speaker, occurred_at, tuple(lineage), *_decode_description(description))
                columns += (role_of(speaker, role), user)
                items[columns[0]] = Item(*columns)
            return items

        found = _items.each((self.reader.cache_key, self.plan.generation), self._visible.keep(ids), read)
        self.items_read.update(found)
        return found

    def origins(self, ids: Collection[int]) -> dict[int, Origin]:
        view, keys = self.plan.view, self.plan.options.include_metadata

        def read(unread: list[int]) -> dict[int, Origin]:
            rows = self._rows("origins", unread, epoch=view.epoch, keys=list(keys))
            return {item: Origin(*columns) for item, *columns in rows}

        return _origins.each((self.reader.cache_key, view.epoch, keys), ids, read)

    def nearest(self, vector: Vector, limit: int, without: Collection[int] = ()) -> list[tuple[int, float]]:
        visible = self._visible.without(without) if without else self._visible
        return vectors.nearest(self.reader, self.plan, visible, vector, limit)

    def vectors(self, ids: Collection[int]) -> Mapping[int, Vector]:
        wanted = np.array(self._visible.keep(ids), np.int32)
        return matrix_with(self.reader, self.plan, wanted).vectors(wanted)

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        return read_neighbours(self.reader, self.plan.view, self._visible, ids, reach)

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return claims.provenance(self.reader, self.plan.view, self._visible, ids)

    def _rows(self, name: str, ids: list[int], **params: object) -> list[Any]:
        asked = {"brain": self.plan.view.brain, "ids": id_array(ids), **params}
        return self.reader.rows(SQL[name], asked)
