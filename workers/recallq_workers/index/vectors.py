"""Nearest neighbours among the eligible items only: in the worker if it has their vectors, or else in pgvector."""

import math

import numpy as np

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader
from recallq_workers.index.vector_cache import Matrix, matrix_to_search
from recallq_workers.ranking.corpus import Vector

SQL = named_queries(__file__)
_SCAN = SQL["nearest"].format(space="%(space)s", embedding="embedding")
SCAN_ADVANTAGE = 4
"""A rough ratio of costs, used twice: scoring an item by its ID against scanning a row, and getting a row from the HNSW
index against scoring an item.
"""
OVERSAMPLING = 1.3

Scored = tuple[int, float, str]
"""An item's ID, its cosine and its key."""


def nearest(reader: Reader, plan: Plan, visible: Mask, vector: Vector, limit: int) -> list[tuple[int, float]]:
    if not visible.count:
        return []
    if matrix := matrix_to_search(reader, plan, visible):
        return _in_matrix(reader, plan, matrix, visible, vector, limit)
    return _in_database(reader, plan, visible, vector, limit)


def _in_matrix(
    reader: Reader, plan: Plan, matrix: Matrix, visible: Mask, vector: Vector, limit: int
) -> list[tuple[int, float]]:
    # PostgreSQL would be given the query at half precision, and both ways should agree.
    ids, cosines = matrix.cosines(visible.ids, vector.astype(np.float16).astype(np.float32))
    least = np.partition(cosines, -limit)[-limit] if len(ids) > limit else -np.inf
    kept = cosines >= least
    if (surplus := int(kept.sum()) - limit) > 0:
        tied = ids[cosines == least].tolist()
        asked = {"brain": plan.view.brain, "ids": id_array(tied), "limit": len(tied) - surplus}
        kept = (cosines > least) | np.isin(ids, [item for (item,) in reader.rows(SQL["first_by_key"], asked)])
    return sorted(zip(ids[kept].tolist(), cosines[kept].tolist(), strict=True), key=lambda pair: -pair[1])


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
