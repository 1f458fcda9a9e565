"""What a packer is given, and what it gives back."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.packing.budget import Budget

Shown = dict[str, Any]
"""An item as it goes on the wire."""
Span = tuple[int, int]

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True, slots=True)
class PackingOptions:
    budget: Budget
    mode: str
    preamble: str | None = None
    """What the text opens with. None if the context is wanted as JSON alone."""
    excerpts: bool = False
    pinned: Collection[int] = ()
    """Items that go first, in order and whole, whatever their chances."""
    is_followup: bool = False
    earlier_items: int = 0
    """How many items the earlier rounds returned. Citations count on from there."""
    earlier_excerpts: Collection[tuple[int, int, int]] = ()
    """As `Packed.excerpts`, of the earlier rounds."""
    standing: Collection[Shown] = ()
    """Items that join the context after packing. No citation may look like anything in them either."""


@dataclass(slots=True, eq=False)
class Offer:
    """An item that may go into the context."""

    item: Item
    shown: Shown
    chance: float
    """The chance that it is evidence. 0 for one that is offered only because a neighbour may need it."""
    query: int = 0
    """Which of a round's follow-ups found it."""
    pinned: bool = False
    previous: int | None = None
    """The item just before it in its source, if that is offered too."""
    gap: str | None = None
    """The source's text between `previous` and it, if the two may be quoted as one."""
    bridges: tuple[tuple[int, str], ...] = ()
    """For each edge by which the graph came to it: the item at either end, and the name or line that makes the edge."""


@dataclass(frozen=True, slots=True)
class Packed:
    context: str
    """As compact JSON."""
    keys: list[str]
    """The IDs of the context's items."""
    items: list[int]
    """The stored items that they quote from, best first."""
    passed_over: list[int]
    """Those that would have been in it, had they fitted."""
    unlikely: list[int] = field(default_factory=list)
    """Those that were left out as almost surely irrelevant."""
    excerpts: list[tuple[int, int, int]] = field(default_factory=list)
    """Each quoted part of an item that is not quoted whole: the item, and a span of its characters."""
    text: str | None = None

    @property
    def counted(self) -> str:
        """What the budget applies to."""
        return self.context if self.text is None else self.text


def narrowed(shown: Shown, before: str, text: str) -> Shown:
    """The item with another text, which starts after `before` in its own, and with the span that quotes it."""
    if shown["kind"] == "claim":
        return shown | {"text": text}
    source = shown["source"]
    start, line = source["bytes"][0] + len(before.encode()), source["lines"][0] + before.count("\n")
    span = {"bytes": [start, start + len(text.encode())], "lines": [line, line + text.count("\n", 0, -1)]}
    return shown | {"text": text, "source": source | span}
