"""Writing the chosen pieces out, as JSON or as text, and what each of the two charges against the budget."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Protocol

import msgspec

from recallq.wire.recall import CHANNELS, Mode
from recallq.wire.results import INSTRUCTION, Context, Item
from recallq_shared.context import prompt
from recallq_shared.context.tokens import token_weight
from recallq_workers.ranking.packing.pieces import Excerpt, Piece

Run = list[Piece]
"""Pieces that follow each other in their source, and make one item."""

_USUAL_BYTES_PER_TOKEN = 3
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Budget:
    """A limit in bytes, and perhaps also in tokens, as one number that can be counted down."""

    bytes: int
    tokens: int | None = None

    @property
    def room(self) -> int:
        """The most that all costs may add up to. The unit is a byte, or about a byte's worth of the token limit."""
        return self.bytes if self.tokens is None else min(self.bytes, self.tokens * _USUAL_BYTES_PER_TOKEN)

    def cost(self, text: str) -> float:
        """The text's cost under whichever limit it uses more of, so that texts which fit `room` fit both limits."""
        size = len(text.encode())
        if self.tokens is None:
            return size
        return self.room * max(size / self.bytes, token_weight(text) / self.tokens)


class Layout(Protocol):
    def write(self, runs: Sequence[Run], earlier_items: int) -> tuple[list[Item], str]:
        """An item for each run, and all that the budget counts."""

    def warn(self, warning: str) -> str:
        """Add a warning for a model to read, and return what that takes."""

    def headings(self, item: Item) -> tuple[str, ...]:
        """What the item shares with the others of its source."""

    def wrapping(self, item: Item, *, is_whole: bool) -> str:
        """What the item, or an excerpt of it, takes besides its headings and its text."""

    def quote(self, text: str) -> str:
        """What a text takes inside an item."""


class JsonLayout:
    def __init__(self, mode: Mode) -> None:
        self._mode = mode

    def write(self, runs: Sequence[Run], earlier_items: int) -> tuple[list[Item], str]:
        items = [_item(run) for run in runs]
        return items, _json(Context(instruction=INSTRUCTION, mode=self._mode, items=items))

    def warn(self, warning: str) -> str:
        return ""

    def headings(self, item: Item) -> tuple[str, ...]:
        return ()

    def wrapping(self, item: Item, *, is_whole: bool) -> str:
        # An excerpt's ID gains its start, and its span may gain digits.
        marks = {} if is_whole else {"id": item.id + ".000000", "truncated": True}
        return _json(item.model_copy(update={"text": "", **marks})) + ","

    def quote(self, text: str) -> str:
        return msgspec.json.encode(text).decode()[1:-1]


class TextLayout:
    def __init__(self, preamble: str) -> None:
        self._preamble = preamble

    def write(self, runs: Sequence[Run], earlier_items: int) -> tuple[list[Item], str]:
        items, order = [_item(run) for run in runs], _reading_order(runs)
        letters = prompt.citation_letters(map(_json, items))
        for place, rank in enumerate(order):
            citation = f"[{letters}{earlier_items + rank + 1}]"
            items[rank] = items[rank].model_copy(update={"citation": citation, "text_order": place})
        return items, self._preamble + prompt.render(items[rank] for rank in order)

    def warn(self, warning: str) -> str:
        self._preamble += f"{warning}\n"
        return f"{warning}\n"

    def headings(self, item: Item) -> tuple[str, ...]:
        return prompt.headings(item)

    def wrapping(self, item: Item, *, is_whole: bool) -> str:
        return "[c10]" + prompt.citation_line(item) + " > \n"

    def quote(self, text: str) -> str:
        return prompt.quoted(f".{text}.")[len("> .") : -len(".\n")]


def runs(taken: Collection[Piece], ranks: Mapping[int, int]) -> list[Run]:
    """The pieces joined into runs, in the order of each run's best item."""
    found = [[piece] for piece in taken if piece.before not in taken]
    for run in found:
        while (after := run[-1].after) is not None and after in taken:
            run.append(after)
    return sorted(found, key=lambda run: (min(ranks[piece.offer.item.id] for piece in run), run[0].start))


def excerpts(run: Run) -> Iterator[Excerpt]:
    """What the run quotes of each item that it does not quote whole."""
    for offer, grouped in groupby(run, key=lambda piece: piece.offer):
        own = list(grouped)
        if own[-1].end - own[0].start < len(offer.item.text):
            yield offer.item.id, own[0].start, own[-1].end


def _json(value: Item | Context) -> str:
    return value.model_dump_json(exclude_unset=True)


def _item(run: Run) -> Item:
    first, last, shown = run[0], run[-1], run[0].offer.shown
    if first is last and first.is_whole:
        return shown
    joined = [offer.shown for offer in dict.fromkeys(piece.offer for piece in run)]
    text = first.text + "".join([piece.gap + piece.text for piece in run[1:]])
    changes: dict[str, object] = {
        "id": f"{shown.id}.{first.start}" if first.start else shown.id,
        "text": text,
        "channels": [name for name in CHANNELS if any(name in each.channels for each in joined)],
    }
    if shown.kind != "claim":  # A claim's span is that of its support.
        skipped, source = shown.text[: first.start], shown.source
        start, line = source.bytes[0] + len(skipped.encode()), source.lines[0] + skipped.count("\n")
        span = {"bytes": (start, start + len(text.encode())), "lines": (line, line + text.count("\n", 0, -1))}
        changes["source"] = source.model_copy(update=span)
    if first.start or last.end < len(last.offer.item.text):
        changes["truncated"] = True
    if witness := next((each.witness for each in joined if each.witness), None):
        changes["witness"] = witness
    return shown.model_copy(update=changes)


def _reading_order(runs: Sequence[Run]) -> list[int]:
    """The runs' ranks, in the order of the text.

    Each source stands where its best item ranks, with its items in its own order. Messages stand together, by time.
    Standing items follow, and the profile comes last.
    """
    places: dict[object, int] = {}

    def key(first: Piece) -> tuple[object, ...]:
        item, source = first.offer.item, first.offer.shown.source
        if first.offer.shown.standing or first.offer.shown.profile:
            return len(runs) + 1, first.offer.shown.profile
        place, start = places.setdefault((source.id, source.version), len(places)), (source.bytes[0], first.start)
        if item.message_id is None or item.kind == "claim":
            return place, _UNDATED, place, 0, start
        return places.setdefault("messages", len(places)), item.occurred_at or _UNDATED, place, item.position, start

    keys = [key(run[0]) for run in runs]
    return sorted(range(len(runs)), key=keys.__getitem__)
