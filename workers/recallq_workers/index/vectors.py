"""Nearest neighbours in pgvector, among the eligible items only."""

import math
from collections.abc import Sequence

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.database import named_queries
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader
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
    """Rank the whole space and drop the ineligible, unless so few are eligible that scoring just those is cheaper."""
    if not visible.count:
        return []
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


def id_array(ids: Sequence[int]) -> str:
    """As an array literal, which is several times quicker to make than psycopg's adaptation of a list."""
    return "{" + ",".join(map(str, ids)) + "}"


def _best(rows: list[Scored], limit: int) -> list[tuple[int, float]]:
    return [(item, cosine) for item, cosine, _ in sorted(rows, key=lambda row: (-row[1], row[2]))[:limit]]
