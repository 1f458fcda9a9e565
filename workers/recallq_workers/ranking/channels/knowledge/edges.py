"""The knowledge graph's edges. None is stored: each is worked out from an item's mentions and the inverted index."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple

from recallq_shared.text import links
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.channels.knowledge.naming import WRITTEN, Naming, is_link, naming, namings
from recallq_workers.ranking.corpus import Item, Mention
from recallq_workers.ranking.findings import Family, Step

Direction = Literal["in", "out", "both"]


POINTERS: dict[str, tuple[Family, Literal["in", "out"]]] = {
    "links_to": ("structural", "out"),
    "object": ("recorded", "out"),
    "subject": ("recorded", "in"),
}
"""The roles of mentions that point at something: the items under `Mention.other`. A new kind of edge is a new row."""


class Exit(NamedTuple):
    """A way out of an item: an edge to every item that holds `term`."""

    term: str
    kind: str
    """Its name among `weights.LINK`."""
    direction: Literal["in", "out"]
    label: str
    pointer: Mention | None = None
    """For an explicit edge, the link or relation in this item. None if it is the far item that has it."""
    name: Naming | None = None
    """For any other edge, the name in this item."""

    @property
    def guessed(self) -> bool:
        return self.name is not None and self.name.role not in (*WRITTEN, "topic")

    @property
    def marked_only(self) -> bool:
        """It leads only to items in which a capital shows the term to be a name."""
        return self.name is not None and self.name.role in ("phrase", "opens") and self.term[0] == terms.NAME

    def step(self, to: Item, relations: Collection[str] | None) -> Step | None:
        """The edge to an item that holds the term, if the two are linked, and by one of the `relations`."""
        if self.name:
            far = naming(to, self.name.key)
            is_linked = far is not None and is_link(self.name, far)
            return Step("mentions", "inferred", self.direction, self.label, to.id) if is_linked else None
        for pointer in [self.pointer] if self.pointer else [each for each in to.mentions if each.term == self.term]:
            relation = pointer.relation or pointer.role
            if relations is None or relation in relations:
                return Step(relation, POINTERS[pointer.role][0], self.direction, pointer.label, to.id)
        return None


def exits(item: Item, direction: Direction, relations: Collection[str] | None, *, guess: bool = True) -> list[Exit]:
    """The ways out of an item, the surest first, and one for each term. Without `guess`, only by sure names."""
    ways = [
        way
        for way in _explicit(item)
        if not way.pointer or relations is None or (way.pointer.relation or way.pointer.role) in relations
    ]
    if relations is None or "mentions" in relations:
        for name in namings(item):
            if not guess and name.role not in WRITTEN:
                break
            ways += _by_name(name, direction)
    distinct: dict[str, Exit] = {}
    for way in ways:
        if direction in ("both", way.direction):
            distinct.setdefault(way.term, way)
    return list(distinct.values())[: constants.MAX_EXITS]


def _explicit(item: Item) -> Iterator[Exit]:
    subjects = [mention.term[1:] for mention in item.mentions if mention.role in ("about", "topic", "section")]
    for mention in item.mentions:
        if mention.role in POINTERS and mention.term[1:] not in subjects:
            yield Exit(mention.other, "explicit", POINTERS[mention.role][1], mention.label, mention)
    for key in (links.address(item.source), *subjects):
        yield Exit(terms.POINTS_AT + key, "explicit", "in", "")
        yield Exit(terms.POINTS_FROM + key, "explicit", "out", "")


def _by_name(name: Naming, direction: Direction) -> Iterator[Exit]:
    """An edge runs from the item that mentions a name to the item that is about it."""
    mentioning, about = terms.NAME + name.key, terms.SUBJECT + name.key
    if name.is_subject:
        if name.role == "about":
            yield Exit(about, "same_subject", "in" if direction == "in" else "out", name.label, name=name)
        yield Exit(mentioning, "from_mention", "in", name.label, name=name)
        return
    yield Exit(about, "to_subject", "out", name.label, name=name)
    if direction == "both":
        term, kind = (name.key, "bare_word") if name.is_characters else (mentioning, "shared_name")
        yield Exit(term, kind, "out", name.label, name=name)


def next_steps(beside: Mapping[int, int], direction: Direction, relations: Collection[str] | None) -> list[Step]:
    """The edges to the fragments just before and after an item, given those by offset."""
    if relations is not None and "next" not in relations:
        return []
    steps = [Step("next", "structural", "out" if offset > 0 else "in", "adjacent", to) for offset, to in beside.items()]
    return [step for step in steps if direction in ("both", step.direction)]
