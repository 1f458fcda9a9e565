"""The two ways to write a context out, as text and as JSON, and what each charges for an item."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Protocol

from recallq_shared.context import prompt
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.packing.offers import Shown, compact
from recallq_workers.ranking.packing.pack import context_json

_UNDATED = datetime.min.replace(tzinfo=UTC)


class Layout(Protocol):
    def write(self, items: Sequence[tuple[Item, Shown]]) -> str:
        """All that the budget counts. The items come best first, each with the stored item at which it starts."""

    def headings(self, shown: Shown) -> tuple[str, ...]:
        """What the item shares with the others of its source."""

    def wrapping(self, shown: Shown) -> str:
        """What the item takes besides its headings and its text."""

    def quote(self, text: str) -> str:
        """What a text takes inside an item."""


class JsonLayout:
    def __init__(self, mode: str) -> None:
        self._mode = mode

    def write(self, items: Sequence[tuple[Item, Shown]]) -> str:
        return context_json(self._mode, [compact(shown) for _, shown in items])

    def headings(self, shown: Shown) -> tuple[str, ...]:
        return ()

    def wrapping(self, shown: Shown) -> str:
        return compact(shown | {"id": shown["id"] + ".000", "text": "", "truncated": True}) + ","

    def quote(self, text: str) -> str:
        return compact(text)[1:-1]


class TextLayout:
    def __init__(self, preamble: str) -> None:
        self._preamble = preamble

    def write(self, items: Sequence[tuple[Item, Shown]]) -> str:
        return self._preamble + prompt.render(_reading_order(items))

    def headings(self, shown: Shown) -> tuple[str, ...]:
        return prompt.headings(shown)

    def wrapping(self, shown: Shown) -> str:
        return prompt.citation_line(shown | {"citation": "[c10]"}) + "> \n"

    def quote(self, text: str) -> str:
        return prompt.quoted(f".{text}.")[len("> .") : -len(".\n")]


def _reading_order(items: Sequence[tuple[Item, Shown]]) -> list[Shown]:
    """Each source where its best item ranks, and its items in its own order. Messages stand together, by time."""
    ranks: dict[object, int] = {}

    def order(item: Item, shown: Shown) -> tuple[object, ...]:
        source = shown["source"]
        rank = ranks.setdefault((source["id"], source.get("version")), len(ranks))
        if item.message_id is None or item.kind == "claim":
            return rank, _UNDATED, rank, 0, source["bytes"][0]
        return (
            ranks.setdefault("messages", len(ranks)),
            item.occurred_at or _UNDATED,
            rank,
            item.position,
            source["bytes"][0],
        )

    keys = [order(item, shown) for item, shown in items]
    return [items[at][1] for at in sorted(range(len(items)), key=keys.__getitem__)]
