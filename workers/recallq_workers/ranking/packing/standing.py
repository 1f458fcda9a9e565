"""Standing items: they take their share of the budget first, and join the context once the rest is packed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from recallq_shared.context import prompt
from recallq_shared.context.tokens import estimate_tokens
from recallq_workers.ranking.packing.budget import Budget
from recallq_workers.ranking.packing.offers import Packed, Shown, compact
from recallq_workers.ranking.packing.pack import context_json

_LONGEST_CITATION = "[ccc999]"


@dataclass(frozen=True, slots=True)
class Reserved:
    items: dict[int, Shown]
    left_out: int
    rest: Budget
    """What is left for the ranked items."""


def reserve(offered: Mapping[int, Shown], count: int, budget: Budget, share: float, *, as_text: bool) -> Reserved:
    """Take the items in order, each whole, passing over those that do not fit the share. There are `count` in all."""
    taken: dict[int, Shown] = {}
    room, size, tokens = share * budget.room, 0, 0
    for item, unmarked in offered.items():
        shown = unmarked | {"standing": True}
        written = prompt.render([shown | {"citation": _LONGEST_CITATION}]) if as_text else compact(shown) + ","
        if (cost := budget.cost(written)) <= room:
            taken[item] = shown
            room, size, tokens = room - cost, size + len(written.encode()), tokens + estimate_tokens(written)
    return Reserved(taken, count - len(taken), Budget(budget.bytes - size, budget.tokens and budget.tokens - tokens))


def joined(packed: Packed, standing: Mapping[int, Shown], ranked_keys: Sequence[str], mode: str) -> Packed:
    """A standing item that the question also found takes its place by rank. The others come last, as all do in text."""
    if not standing:
        return packed
    items: list[Shown] = json.loads(packed.context)["items"]
    added, text = list(standing.values()), packed.text
    if text is not None:
        letters = prompt.citation_letters(compact(item | {"citation": None}) for item in (*items, *added))
        added = [item | {"citation": f"[{letters}{n}]"} for n, item in enumerate(added, len(items) + 1)]
        text += "".join(prompt.render([item]) for item in added)
    ranks = {key: rank for rank, key in enumerate(ranked_keys)}
    for item in added:
        # An excerpt's ID is its item's, then a dot and where it starts.
        worse = (ranks.get(other["id"].partition(".")[0], inf) > ranks.get(item["id"], inf) for other in items)
        items.insert(next((place for place, is_worse in enumerate(worse) if is_worse), len(items)), item)
    return replace(
        packed,
        context=context_json(mode, [compact(item) for item in items]),
        keys=[item["id"] for item in items],
        items=[*packed.items, *standing],
        text=text,
    )
