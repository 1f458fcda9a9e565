"""A code hit in a few lines, as grep would show it. A model can open the rest."""

from recallq.wire.results import Item
from recallq_shared.text.words import keywords, words

WHOLE_HITS = 2
"""This many of the best hits are shown whole."""
MATCHING_LINES = 3
LINE_CHARS = 160


class Outline(Item):
    """An item whose text is only some of its lines."""


def outlined(item: Item, query: str) -> Item:
    """Its first line, and those with most of the query's words, each after its number. Other items stay as they are."""
    lines = item.text.split("\n")
    is_symbol = item.kind == "code" and item.source.symbol
    if not is_symbol or len(lines) <= 2 * MATCHING_LINES:
        return item
    wanted = set(keywords(query, "english"))
    matches = {at: len(wanted.intersection(words(line, "english"))) for at, line in enumerate(lines) if at}
    best = sorted((at for at in matches if matches[at]), key=lambda at: -matches[at])[:MATCHING_LINES]
    first = item.source.lines[0]
    text = "\n".join(f"{first + at}: {lines[at].strip()[:LINE_CHARS]}" for at in sorted([0, *best]))
    return Outline.model_validate(dict(item) | {"text": text})
