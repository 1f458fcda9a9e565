"""What a recall reads of claims beyond their items: how each is qualified, and what it cites."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from recallq_shared.access import eligibility
from recallq_shared.access.eligibility import View
from recallq_shared.storage.database import named_queries
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
MAX_CITED = 500
"""The most edges from one claim to what it cites. A source that is cited whole may have thousands of fragments."""


class Qualified(NamedTuple):
    qualifications: dict[str, Any]
    source: dict[str, Any]
    """Its first support."""


def qualified(reader: Reader, view: View, ids: Collection[int]) -> dict[int, Qualified]:
    if not ids:
        return {}
    query = SQL["qualified"].format(
        revision=eligibility.SQL["revision"],
        freshness=eligibility.freshness(),
        rivals=eligibility.rivals(view.filters.scope),
        supports=eligibility.supports(),
    )
    rows = reader.rows(query, eligibility.parameters(view) | {"ids": list(ids)})
    return {item: Qualified(qualifications, source) for item, qualifications, source in rows if source}


def provenance(reader: Reader, view: View, visible: Mask, ids: Collection[int]) -> dict[int, list[int]]:
    if not view.has_claims or not (wanted := visible.keep(ids)):
        return {}
    query = SQL["provenance"].format(revision=eligibility.SQL["revision"])
    linked: defaultdict[int, list[int]] = defaultdict(list)
    for item, other in reader.rows(query, {"brain": view.brain, "epoch": view.epoch, "ids": wanted}):
        linked[item].append(other)
    return {item: visible.keep(sorted(others))[:MAX_CITED] for item, others in linked.items()}
