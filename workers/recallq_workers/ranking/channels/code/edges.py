"""An edge of a code graph, and what a walk needs of that graph."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from recallq_workers.ranking.channels.code.parts import Ranges
from recallq_workers.ranking.channels.knowledge.edges import POINTERS, Direction
from recallq_workers.ranking.corpus import Item, Mention
from recallq_workers.ranking.findings import Step

Relations = Collection[str] | None
POSSIBLE_CALL = "possible_call"
"""How a call that is `possible` is stored and ranked. A caller asks for it and sees it as `calls`."""


@dataclass(frozen=True, slots=True)
class Edge:
    origin: Item
    relation: str
    """For an edge that the far item's own link makes, only `step` knows the relation."""
    direction: Literal["in", "out"]
    to: int
    """The item that shows the edge best: for a caller, the one with the call."""
    fact: int
    """The first item of the far fact."""
    line: int | None = None
    """None for an edge that prose or a claim makes."""
    term: str | None = None
    """What the prose holds, or the name by which another repository is reached."""
    homonyms: int = 1

    def step(self, far: Item, relations: Relations) -> Step | None:
        near = self.origin if self.direction == "out" else far
        if self.line is None and self.term is None:
            return Step(self.relation, "provenance", self.direction, "cited", far.id)
        if self.line is not None:
            where = f"{near.source.partition(':')[2]}:{self.line}"
            if self.relation == POSSIBLE_CALL:
                return Step("calls", "inferred", self.direction, f"possible: {where}", far.id)
            return Step(self.relation, "structural", self.direction, f"{where} {self.term or ''}".strip(), far.id)
        for mention in near.mentions:
            relation = relation_of(mention)
            if mention.term == self.term and (relations is None or relation in relations):
                family = POINTERS[mention.role][0] if mention.role in POINTERS else "inferred"
                return Step(relation, family, self.direction, mention.label, far.id)
        return None


def first_item(item: Item) -> int:
    """That of its fact, whose items are numbered in a row."""
    return item.id - item.position if item.kind == "code" else item.id


class CodeGraph(Protocol):
    items: Ranges
    """Every item of the selected snapshots."""
    programs: Ranges
    """Those of them that are not prose, such as a README."""
    cut_short: bool
    """Some item had more edges than were read."""

    def edges(self, items: Sequence[Item], direction: Direction, relations: Relations, allowance: int) -> list[Edge]:
        """At most `allowance` edges from the items to eligible ones."""

    def unresolved(self) -> int:
        """How many references the snapshots' extractors could not follow."""


def unresolved_reasons(count: int) -> list[str]:
    """For the `reasons` of an answer that is empty, perhaps only because so many references were not followed."""
    return [f"unresolved_references: {count}"] if count else []


def relation_of(mention: Mention) -> str:
    return mention.relation or mention.role if mention.role in POINTERS else "mentions"
