"""The corpus of one recall, read from its brain's mirror and from PostgreSQL."""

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
from recallq_workers.index.eligible import Statistics, eligibility_mask, statistics
from recallq_workers.index.masks import Mask
from recallq_workers.index.mirror import Items, Kept
from recallq_workers.index.neighbours import neighbours
from recallq_workers.index.postings import indexed_terms, read_postings
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.corpus import Item, Mention, Postings, Vector

SQL = named_queries(__file__)
_decode_description = msgspec.msgpack.Decoder(tuple[dict[str, int], tuple[Mention, ...]]).decode
SMALL_SCOPE, READ_AHEAD = 1024, 16
"""A recall would ask for most of a small scope's newest items, one or two at a time. So they come with the first."""


@dataclass(frozen=True, slots=True)
class Origin:
    """What attribution needs beyond what ranking read."""

    version: int | None
    span: list[int]
    historical: bool
    attribution: dict[str, Any] | None
    metadata: dict[str, Any] | None
    claim: dict[str, Any] | None = None


class _Origins(Kept[Kept[Origin]]):
    """By read point and the keys of metadata, then by ID."""

    most = 4


class StoredCorpus:
    def __init__(self, reader: Reader, plan: Plan) -> None:
        self.reader, self.plan = reader, plan
        self.items_read: dict[int, Item] = {}

    @lazy
    def _statistics(self) -> Statistics:
        return statistics(self.reader.mirror, self.plan.view)

    @lazy
    def _visible(self) -> Mask:
        mask = eligibility_mask(self.reader, self.plan.view)
        return mask.without(self.plan.prior.items) if self.plan.prior.items else mask

    @property
    def size(self) -> int:
        return self._statistics.mask.count

    @property
    def mean_length(self) -> float:
        return self._statistics.mean_length

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        return self.reader.mirror.columns.length.take(ids)

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return read_postings(self.reader, self.plan, terms, self._statistics.mask, self._visible)

    def indexed(self, terms: Collection[str]) -> set[str]:
        return indexed_terms(self.reader, self.plan, terms)

    def eligible(self, ids: Collection[int]) -> set[int]:
        return set(self._visible.keep(ids))

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        mirror = self.reader.mirror
        kept = mirror.part(Items)
        held = {item: kept.get(item) for item in self._visible.keep(ids)}
        if unread := [item for item, each in held.items() if each is None]:
            erased_epoch = mirror.erased_epoch
            if self._visible.count <= SMALL_SCOPE:
                newest = self._visible.ids[-READ_AHEAD:].tolist()
                unread += [item for item in newest if item not in held and not kept.get(item)]
            for item in map(_item_of, self._rows("items", unread, generation=self.plan.generation)):
                if item.id in held:
                    held[item.id] = item
                if mirror.erased_epoch == erased_epoch:
                    kept.put(item.id, item, _bytes_of(item))
        found = {item: each for item, each in held.items() if each is not None}
        self.items_read.update(found)
        return found

    def origins(self, ids: Collection[int]) -> dict[int, Origin]:
        view, keys = self.plan.view, self.plan.options.include_metadata
        part, key = self.reader.mirror.part(_Origins), (view.epoch, view.latest_epoch, keys)
        kept = part.get(key) or Kept()
        if unread := [item for item in ids if not kept.get(item)]:
            for item, *columns in self._rows("origins", unread, epoch=view.epoch, keys=list(keys)):
                read = Origin(*columns)
                kept.put(item, read, 800 + 4 * len(str(read.metadata)))
            part.put(key, kept, kept.nbytes)
        return {item: origin for item in ids if (origin := kept.get(item))}

    def nearest(self, vector: Vector, limit: int, without: Collection[int] = ()) -> list[tuple[int, float]]:
        visible = self._visible.without(without) if without else self._visible
        return vectors.nearest(self.reader, self.plan, visible, vector, limit)

    def vectors(self, ids: Collection[int]) -> Mapping[int, Vector]:
        wanted = np.array(self._visible.keep(ids), np.int32)
        return vectors.exact(self.reader, self.plan, wanted).vectors(wanted)

    def similarities(self, ids: NDArray[np.int32], vector: Vector) -> Mapping[int, float]:
        wanted = ids[self._visible.has(ids)]
        embedded, cosines = vectors.exact(self.reader, self.plan, wanted).cosines(wanted, vector)
        return dict(zip(embedded.tolist(), cosines.tolist(), strict=True))

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        return neighbours(self.reader.mirror, self.plan.view.epoch, self._visible, ids, reach)

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return claims.provenance(self.reader, self.plan.view, self._visible, ids)

    def _rows(self, name: str, ids: list[int], **params: object) -> list[Any]:
        asked = {"brain": self.plan.view.brain, "ids": id_array(ids), **params}
        return self.reader.rows(SQL[name], asked)


def _item_of(row: tuple[Any, ...]) -> Item:
    *columns, speaker, occurred_at, lineage, description, role, user = row
    columns += (speaker, occurred_at, tuple(lineage), *_decode_description(description), role_of(speaker, role), user)
    return Item(*columns)


def _bytes_of(item: Item) -> int:
    """About what it takes, with the facts that ranking will keep in it."""
    return 2000 + 4 * len(item.text) + 110 * len(item.terms) + 450 * len(item.mentions)
