"""The edges between a claim and what it cites. Each pair has two: `supported_by`, and `contributed_to` back."""

from collections.abc import Collection
from typing import Literal

from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Step


def provenance_steps(
    item: Item, linked: Collection[int], direction: Literal["in", "out", "both"], relations: Collection[str] | None
) -> list[Step]:
    """One edge to each of the items that `Corpus.provenance` gave for this one."""
    outward, inward = ("supported_by", "contributed_to") if item.kind == "claim" else ("contributed_to", "supported_by")
    ways: list[tuple[str, Literal["in", "out"]]] = [(outward, "out"), (inward, "in")]
    for relation, way in ways:
        if direction in ("both", way) and (relations is None or relation in relations):
            return [Step(relation, "provenance", way, "cited", to) for to in linked]
    return []
