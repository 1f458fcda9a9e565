"""The names by which an item can be linked, and when a shared name is a link. Recall and the explorer both use it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from recallq_shared.text import names
from recallq_shared.text.words import TOKEN, is_unspaced
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.corpus import Item, per_item

Role = Literal["about", "mentions", "implies", "guessed", "topic", "phrase", "opens"]
"""How an item has a name, from the surest to the least sure:

- `about`, `mentions`: it writes the name as one, as its subject or in passing.
- `implies`: it writes a longer form. `Dr Tom Becker` implies Tom Becker.
- `guessed`: it has no capitals, and the words look like a name.
- `topic`: its file name, or a title of ordinary words, such as `Meeting notes`.
- `phrase`: ordinary words side by side, in a text that hides its names.
- `opens`: a word that may have its capital only because it opens a sentence, or lack one only because all do.
"""
WRITTEN: tuple[Role, ...] = ("about", "mentions")
_SURE: tuple[Role, ...] = (*WRITTEN, "implies")
_ENOUGH_TOGETHER = ({"guessed"}, {"guessed", "topic"}, {"phrase", "topic"})


class Naming(NamedTuple):
    key: str
    label: str
    """The words in the item that give it the name."""
    role: Role
    is_subject: bool = False

    @property
    def is_characters(self) -> bool:
        """It is two characters of a script without spaces, which the index holds as a word and not as a name."""
        return self.role == "guessed" and is_unspaced(self.key)


def is_link(one: Naming, other: Naming) -> bool:
    """Whether two items that share a name are linked by it. Mostly one of them must show that it is a name."""
    roles = {one.role, other.role}
    if roles == {"implies"}:
        # `Jo Smith` may be John or Joan, which makes no link between their pages.
        return not (one.is_subject and other.is_subject)
    return not roles.isdisjoint(_SURE) or roles in _ENOUGH_TOGETHER


def terms_of(key: str) -> tuple[str, ...]:
    """Every item that has the name is indexed under one of these."""
    return (terms.NAME + key, terms.SUBJECT + key, *([key] if is_unspaced(key) else []))


def naming(item: Item, key: str) -> Naming | None:
    return _stated(item).get(key) or next((each for each in _hidden(item) if each.key == key), None)


def namings(item: Item) -> Iterator[Naming]:
    """The item's names, the surest first, and each once. The last are costly to find, and often not asked for."""
    yield from _stated(item).values()
    yield from _hidden(item)


@per_item
def _stated(item: Item) -> dict[str, Naming]:
    def stored(*roles: Role) -> list[Naming]:
        return [
            Naming(each.term[1:], each.label, each.role, each.role in ("about", "topic"))
            for each in item.mentions
            if each.role in roles
        ]

    found = stored(*WRITTEN)
    for each in found.copy():
        mark = terms.SUBJECT if each.is_subject else terms.NAME
        shorter = names.short_forms(each.label) if each.is_subject else names.shortenings(each.key)
        found += (each._replace(key=key, role="implies") for key in shorter if mark + key in item.terms)
    return _first_of_each([*found, *stored("guessed", "topic", "opens")])


@per_item
def _hidden(item: Item) -> list[Naming]:
    if not names.hides_names(item.text):
        return []
    found = [
        Naming(phrase.key, phrase.label, "phrase" if " " in phrase.key else "opens")
        for phrase in names.short_phrases(item.text, names.tokens(item.text))
        if terms.NAME + phrase.key in item.terms
    ]
    if len(item.text) <= constants.MAX_NOTE_CHARS:
        # In a script without spaces, any two characters may be a name. Only their idf can tell.
        for run in filter(is_unspaced, TOKEN.findall(item.text)):
            pairs = (run[at : at + 2] for at in range(len(run) - 1))
            found += (Naming(pair, pair, "guessed") for pair in pairs if pair in item.terms)
    return [each for key, each in _first_of_each(found).items() if key not in _stated(item)]


def _first_of_each(found: list[Naming]) -> dict[str, Naming]:
    first: dict[str, Naming] = {}
    for each in found:
        first.setdefault(each.key, each)
    return first
