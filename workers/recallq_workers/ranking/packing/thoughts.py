"""Whole thoughts: which fragments make no sense without the one beside them."""

import re
from collections.abc import Sequence

from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.packing.sentences import introduces, starts_with_denial, starts_with_pronoun

LONGEST_BARE_REPLY = 80

_BARE_REPLY = re.compile(
    r"\b(?:the (?:first|second|third|fourth|last|other|\d\w\w|\w+er|\w+est)(?: (?:one|option|two))?(?= *(?:[,.!]|$))"
    r"|the \w+ ones?|the (?:former|latter)|(?:that|this) one|(?:option|number) (?:\w|one|two|three))\b"
    r"|^\W*(?:yes|yeah|yep|no|nope|sure|ok(?:ay)?|agreed|approved|correct|both|neither|either|[a-d1-9])\b"
    r"(?:\W+[\w'’]+){0,4}\W*$",
    re.IGNORECASE,
)
_OFFERS_A_CHOICE = re.compile(r"\bor\b[^.!?]*\?\s*$|\n\s*(?:[-*]|\w[.)]) .*\n(?s:.*)\?\s*$")
_EXAMPLE = re.compile(r"\s*(?:```|~~~|\||[-*+•] |\d{1,3}[.)] |\$ |>)|[^\n]*[{}();=]\s*(?:\n|$)")


def is_bare_reply(item: Item) -> bool:
    """Such as "the second one" or "yes, please"."""
    return item.message_id is not None and len(item.text) <= LONGEST_BARE_REPLY and bool(_BARE_REPLY.search(item.text))


def answers(reply: Item, before: Item) -> bool:
    return reply.message_id != before.message_id and is_bare_reply(reply)


def settles(reply: Item, before: Item) -> bool:
    """Whether it picks one of the things that the turn before it offers."""
    return answers(reply, before) and _offers_a_choice(before)


def runs_on(before: Item, item: Item) -> bool:
    """Whether the two are in one section of one text."""
    return (before.message_id, before.heading, before.title) == (item.message_id, item.heading, item.title)


def companions(corpus: Corpus, items: Sequence[Item], *, excerpts: bool) -> list[tuple[Item, Item]]:
    """The pairs of neighbours, earlier first, in which one of the items needs the other."""
    fragments = [item for item in items if item.kind == "fragment"]
    sides = [(item, -1) for item in fragments if item.position and _may_lean_back(item, excerpts=excerpts)]
    sides += [(item, 1) for item in fragments if introduces(item.text) or _offers_a_choice(item)]
    if not sides:
        return []
    beside = corpus.beside({item.id for item, _ in sides}, 1)
    wanted = [(item, side, other) for item, side in sides if (other := beside.get(item.id, {}).get(side)) is not None]
    read = corpus.items({other for _, _, other in wanted})
    pairs = [(read[other], item) if side < 0 else (item, read[other]) for item, side, other in wanted if other in read]
    return [(before, item) for before, item in pairs if belong_together(before, item, excerpts=excerpts)]


def belong_together(before: Item, item: Item, *, excerpts: bool) -> bool:
    if not runs_on(before, item):
        return answers(item, before)
    return introduces(before.text) or starts_with_denial(item.text) or (excerpts and starts_with_pronoun(item.text))


def _may_lean_back(item: Item, *, excerpts: bool) -> bool:
    leans = _EXAMPLE.match(item.text) or starts_with_denial(item.text) or is_bare_reply(item)
    return bool(leans) or (excerpts and starts_with_pronoun(item.text))


def _offers_a_choice(item: Item) -> bool:
    return item.message_id is not None and "?" in item.text[-8:] and bool(_OFFERS_A_CHOICE.search(item.text[-600:]))
