"""The knowledge graph's edges. None is stored: each is worked out from an item's mentions and the inverted index."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple

from recallq_shared.text import links, names
from recallq_shared.text.english import STOP_WORDS
from recallq_shared.text.words import TOKEN, fold, is_unspaced
from recallq_workers.ranking import constants, terms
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
    guessed: bool = False
    marked_only: bool = False
    """It leads only to items in which a capital shows the term to be a name."""

    def step(self, to: Item, relations: Collection[str] | None) -> Step | None:
        """The edge to an item that holds the term, unless it is of none of the `relations`."""
        if self.kind != "explicit":
            return Step("mentions", "inferred", self.direction, self.label, to.id)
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
        named = [mention for mention in item.mentions if mention.role in ("about", "mentions")]
        ways += _by_names(named, direction)
        if guess:
            ways += _by_guesses(item, named, direction)
    distinct: dict[str, Exit] = {}
    for way in ways:
        if direction in ("both", way.direction):
            distinct.setdefault(way.term, way)
    return list(distinct.values())[: constants.MAX_EXITS]


def _explicit(item: Item) -> Iterator[Exit]:
    subjects = [mention.term[1:] for mention in item.mentions if mention.role == "about"]
    for mention in item.mentions:
        if mention.role in POINTERS and mention.term[1:] not in subjects:
            yield Exit(mention.other, "explicit", POINTERS[mention.role][1], mention.label, mention)
    for key in (links.address(item.source), *subjects):
        yield Exit(terms.POINTS_AT + key, "explicit", "in", "")
        yield Exit(terms.POINTS_FROM + key, "explicit", "out", "")


def _by_names(named: list[Mention], direction: Direction) -> Iterator[Exit]:
    """An edge runs from the item that mentions a name to the item that is about it."""
    for mention in named:
        key, label = mention.term[1:], mention.label
        if mention.role == "about":
            yield Exit(terms.SUBJECT + key, "same_subject", "in" if direction == "in" else "out", label)
            yield Exit(mention.term, "from_mention", "in", label)
        else:
            yield Exit(terms.SUBJECT + key, "to_subject", "out", label)
            if direction == "both":
                yield Exit(mention.term, "shared_name", "out", label)


def _by_guesses(item: Item, named: list[Mention], direction: Direction) -> Iterator[Exit]:
    """The exits by shorter forms of the item's names, and by words that may be names."""
    for mention in named:
        for key in names.shortenings(mention.term[1:]):
            if mention.role == "about":
                yield Exit(terms.NAME + key, "from_mention", "in", mention.label, guessed=True)
            else:
                yield Exit(terms.SUBJECT + key, "to_subject", "out", mention.label, guessed=True)
                if direction == "both":
                    yield Exit(terms.NAME + key, "shared_name", "out", mention.label, guessed=True)
        if mention.role == "mentions" and (key := names.familiar(mention.term[1:])):
            yield Exit(terms.SUBJECT + key, "to_subject", "out", mention.label, guessed=True)
    for mention in item.mentions:
        # A word that opens a sentence here is a name only if another item shows it to be one.
        if mention.role == "opens":
            yield Exit(terms.SUBJECT + mention.term[1:], "to_subject", "out", mention.label, guessed=True)
            if direction == "both":
                yield Exit(mention.term, "shared_name", "out", mention.label, guessed=True, marked_only=True)
    if names.hides_names(item.text):
        yield from _guessed(item.text, direction)
        if direction == "both" and len(item.text) <= constants.MAX_NOTE_CHARS and not item.text[0].isupper():
            yield from _bare_words(item)


def _bare_words(item: Item) -> Iterator[Exit]:
    """In a note without capitals any word may be a name, such as `kestrel`. Only its idf can tell."""
    for token in dict.fromkeys(TOKEN.findall(item.text)):
        if is_unspaced(token):
            pairs = [token[at : at + 2] for at in range(len(token) - 1)]
            yield from (Exit(pair, "bare_word", "out", pair) for pair in pairs if pair in item.terms)
        elif len(word := fold(token)) > 3 and word.isalpha() and word not in STOP_WORDS:
            stems = [stem for stem in (word, word[:-1], word.removesuffix("es")) if stem in item.terms]
            yield from (Exit(stem, "bare_word", "out", token) for stem in stems[:1])


def _guessed(text: str, direction: Direction) -> Iterator[Exit]:
    scanned = names.tokens(text)
    if direction == "both":
        for pair in names.word_pairs(text, scanned):
            yield Exit(terms.NAME + pair.key, "shared_name", "out", pair.label, guessed=True)
    for key, first, last in names.phrases(text, scanned, longest=3):
        label = text[scanned[first].start : scanned[last].end]
        if len(label) <= names.MAX_LABEL_CHARS and not any(mark in label for mark in ",()\n"):
            yield Exit(terms.SUBJECT + key, "to_subject", "out", label, guessed=True)
            is_pair = last == first + 1 or (last == first + 2 and len(scanned[first + 1].folded) == 1)
            if is_pair and (familiar := names.familiar(key)):
                yield Exit(terms.SUBJECT + familiar, "to_subject", "out", label, guessed=True)


def next_steps(beside: Mapping[int, int], direction: Direction, relations: Collection[str] | None) -> list[Step]:
    """The edges to the fragments just before and after an item, given those by offset."""
    if relations is not None and "next" not in relations:
        return []
    steps = [Step("next", "structural", "out" if offset > 0 else "in", "adjacent", to) for offset, to in beside.items()]
    return [step for step in steps if direction in ("both", step.direction)]
