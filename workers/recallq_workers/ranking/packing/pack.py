"""Packing items into a budget, to the byte."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from recallq.wire.results import INSTRUCTION

Shown = dict[str, Any]
"""An item as it goes on the wire."""

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encoded(value: object) -> bytes:
    return compact(value).encode()


@dataclass(slots=True)
class Packed:
    opening: bytes
    items: dict[int, bytes] = field(default_factory=dict)
    passed_over: list[int] = field(default_factory=list)

    @property
    def context(self) -> bytes:
        return self.opening + b",".join(self.items.values()) + b"]}"


def pack(
    lanes: Sequence[Sequence[int]],
    show: Callable[[int, int], Shown],
    shorten: Callable[[int, int, int], Shown | None],
    *,
    mode: str,
    limit: int,
    budget: int,
) -> Packed:
    """Take up to `limit` items from each lane, in turns, passing over those that do not fit.

    A lane's first item is cut down if it is too big even by itself: to the lane's share, or failing that to
    all the room that is left.
    `show(lane, item)` gives an item whole, and `shorten(lane, item, room)` gives it in at most `room` bytes.
    """
    packed = Packed(encoded({"instruction": INSTRUCTION, "mode": mode, "items": []})[:-2])
    whole = room = budget - len(packed.context)
    waiting = [iter(lane) for lane in lanes]
    for turn in range(limit):
        for lane, candidates in enumerate(waiting):
            for item in candidates:
                if item in packed.items or item in packed.passed_over:
                    continue
                body = encoded(show(lane, item))
                if turn == 0 and len(body) > whole:
                    cut = shorten(lane, item, room // (len(lanes) - lane)) or shorten(lane, item, room)
                    body = encoded(cut) if cut else body
                if len(body) > room:
                    packed.passed_over.append(item)
                    continue
                packed.items[item] = body
                room -= len(body) + len(b",")
                break
    return packed
