"""Nearest neighbours among the eligible items only: in the worker if it has their vectors, or else in pgvector."""

import math
import time

import numpy as np
from numpy.typing import NDArray

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.index.compact_vectors import MAX_EXACT, CompactVectors, row_bytes
from recallq_workers.index.exact_vectors import ExactVectors, HalfVectors
from recallq_workers.index.masks import Ids, Mask
from recallq_workers.index.memory import key_of, mirrors
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.corpus import Vector

SQL = named_queries(__file__)
_SCAN = SQL["nearest"].format(space="%(space)s", embedding="embedding")
SCAN_ADVANTAGE = 4
"""A rough ratio of costs, used twice: scoring an item by its ID against scanning a row, and getting a row from the HNSW
index against scoring an item.
"""
OVERSAMPLING = 1.3
FEW = 256
"""So few are scored exactly, even if they could be made compact."""
READ_AT_ONCE = 2048
LOADING_SECONDS, LOADING_SHARE = 0.5, 0.1
"""A search reads compact vectors for no longer than this, or than this share of the time that it has left."""

Scored = tuple[int, float, str]
"""An item's ID, its cosine and its key."""


def nearest(reader: Reader, plan: Plan, visible: Mask, vector: Vector, limit: int) -> list[tuple[int, float]]:
    if not visible.count:
        return []
    most = min(MAX_EXACT, _room_for(ExactVectors, plan))
    ids = None
    if visible.count > (FEW if CompactVectors in reader.mirror.parts else most):
        ids = _candidates(reader, plan, visible, vector, limit)
    if ids is None and visible.count <= most:
        ids = visible.ids
    if ids is None or len(ids) > most:
        return _in_database(reader, plan, visible, vector, limit)
    return _scored_exactly(reader, plan, ids, vector, limit)


def exact(reader: Reader, plan: Plan, ids: Ids) -> ExactVectors:
    """With every vector that these items have."""
    kept = reader.mirror.part(HalfVectors if CompactVectors in reader.mirror.parts else ExactVectors)
    if len(lacking := kept.lacking(ids)):
        kept.add(*_read(reader, plan, lacking))
    return kept


def _room_for(kind: type[ExactVectors], plan: Plan) -> int:
    """How many vectors a quarter of the worker's memory holds."""
    return mirrors().max_bytes // 4 // (np.dtype(kind.precision).itemsize * plan.space.dimension)


def _read(reader: Reader, plan: Plan, ids: Ids) -> tuple[Ids, NDArray[np.float16]]:
    asked = {"brain": plan.view.brain, "space": plan.space.id, "ids": id_array(ids.tolist())}
    [(sent,)] = reader.rows(SQL["stored"], asked)
    read = np.frombuffer(sent or b"", [("id", ">i4"), ("header", "V4"), ("vector", ">f2", plan.space.dimension)])
    return read["id"].astype(np.int32), read["vector"].astype(np.float16)


def _candidates(reader: Reader, plan: Plan, visible: Mask, vector: Vector, limit: int) -> Ids | None:
    """Items among which the nearest are. None if the worker has no room for the brain's vectors, or lacks too many."""
    last_item, mirror = plan.view.last_item, reader.mirror
    if not mirrors().reserve(key_of(plan), mirror, last_item * row_bytes(plan.space.dimension)):
        return None
    compact = mirror.part(CompactVectors)
    behind = last_item - compact.upto + len(_embedded_since(reader, compact))
    if behind > FEW and compact.loading.acquire(blocking=False):
        try:
            _load(reader, plan, compact)
        finally:
            compact.loading.release()
    upto = min(compact.upto, last_item)
    if last_item - upto > MAX_EXACT:
        return None
    unread = np.append(_embedded_since(reader, compact), np.arange(upto + 1, last_item + 1, dtype=np.int32))
    found = compact.candidates(visible, upto, vector, limit)
    return np.union1d(found, unread[visible.has(unread)]) if len(unread) else found


def _embedded_since(reader: Reader, compact: CompactVectors) -> Ids:
    """The items that may have been given a vector since they were read. The epoch that does so touches them."""
    epoch, lacking = compact.lacking
    return np.asarray(lacking[reader.mirror.columns.changed_at[lacking] > epoch])


def _load(reader: Reader, plan: Plan, compact: CompactVectors) -> None:
    view, until = plan.view, time.monotonic() + min(LOADING_SECONDS, LOADING_SHARE * reader.seconds_left())
    compact.make_room(view.last_item, plan.space.dimension)
    (epoch, lacking), again = compact.lacking, _embedded_since(reader, compact)
    while len(again) or compact.upto < view.last_item:
        upto = compact.upto if len(again) else min(compact.upto + READ_AT_ONCE, view.last_item)
        asked = again[:READ_AT_ONCE] if len(again) else np.arange(compact.upto + 1, upto + 1, dtype=np.int32)
        ids, vectors = _read(reader, plan, asked)
        compact.write(ids, vectors)
        if view.last_item <= _room_for(HalfVectors, plan):
            reader.mirror.part(HalfVectors).add(ids, vectors, expected=view.last_item * 9 // 8)
        unerased = asked[reader.mirror.columns.to_epoch[asked] > 0]
        lacking = np.append(lacking[~np.isin(lacking, asked)], np.setdiff1d(unerased, ids, assume_unique=True))
        again = again[READ_AT_ONCE:]
        compact.lacking = epoch if len(again) else view.latest_epoch, lacking
        compact.upto = upto
        if time.monotonic() > until:
            break


def _scored_exactly(reader: Reader, plan: Plan, ids: Ids, vector: Vector, limit: int) -> list[tuple[int, float]]:
    # PostgreSQL would be given the query at half precision, and both ways should agree.
    ids, cosines = exact(reader, plan, ids).cosines(ids, vector.astype(np.float16).astype(np.float32))
    least = np.partition(cosines, -limit)[-limit] if len(ids) > limit else -np.inf
    kept = cosines >= least
    if (surplus := int(kept.sum()) - limit) > 0:
        tied = ids[cosines == least].tolist()
        asked = {"brain": plan.view.brain, "ids": id_array(tied), "limit": len(tied) - surplus}
        kept = (cosines > least) | np.isin(ids, [item for (item,) in reader.rows(SQL["first_by_key"], asked)])
    ids, cosines = ids[kept], cosines[kept]
    order = np.argsort(-cosines, kind="stable")
    return list(zip(ids[order].tolist(), cosines[order].tolist(), strict=True))


def _in_database(reader: Reader, plan: Plan, visible: Mask, vector: Vector, limit: int) -> list[tuple[int, float]]:
    """Rank the whole space and drop the ineligible, unless so few are eligible that scoring just those is cheaper."""
    space, stored = plan.space, plan.view.last_item
    wanted = limit if visible.count == stored else math.ceil(limit * OVERSAMPLING * stored / visible.count)
    query = _SCAN
    if space.indexed:
        query = SQL["nearest"].format(space=space.id, embedding=f"embedding::halfvec({space.dimension})")
    params = {"brain": plan.view.brain, "space": space.id, "vector": HalfVec(vector)}
    while visible.count > (SCAN_ADVANTAGE * wanted if space.indexed else max(wanted, stored / SCAN_ADVANTAGE)):
        rows = reader.rows(query, params | {"limit": wanted})
        kept = set(visible.keep([row[0] for row in rows]))
        if len(kept) >= limit:
            return _best([row for row in rows if row[0] in kept], limit)
        wanted *= 4
    ids = id_array(visible.ids.tolist())
    # A purge may have deleted a vector meanwhile. That does no harm: the recall's result is then never delivered.
    rows = reader.rows(SQL["score"], params | {"ids": ids, "limit": limit})
    return _best([row for row in rows if row[1] is not None], limit)


def _best(rows: list[Scored], limit: int) -> list[tuple[int, float]]:
    return [(item, cosine) for item, cosine, _ in sorted(rows, key=lambda row: (-row[1], row[2]))[:limit]]
