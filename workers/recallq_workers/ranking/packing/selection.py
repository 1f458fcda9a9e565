"""The pieces taken so far, and what taking more would cost."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recallq_workers.ranking.packing.budget import Budget
from recallq_workers.ranking.packing.layouts import Layout
from recallq_workers.ranking.packing.offers import Offer
from recallq_workers.ranking.packing.pieces import Piece

_Heading = tuple[str, tuple[str, ...]]
"""A source's ID, and its headings down to one level."""


class Price(NamedTuple):
    cost: float
    items: int
    """How many more items the context would have. A piece that joins two makes it one fewer."""


class Selection:
    """Costs are close estimates: the caller checks the context as written, and calls `undo` if it is over."""

    def __init__(self, layout: Layout, budget: Budget, limit: int) -> None:
        self.layout, self.budget, self.limit = layout, budget, limit
        self.room = budget.room - budget.cost(layout.write([]))
        self.taken: dict[Piece, None] = {}
        """In the order of their taking."""
        self._steps: list[Sequence[Piece]] = []
        self._items: Counter[int] = Counter()
        self._headings: set[_Heading] = set()
        self._texts: dict[Piece, tuple[float, float]] = {}
        self._wrappings: dict[Offer, tuple[float, dict[_Heading, float]]] = {}

    def with_needs(self, pieces: Iterable[Piece]) -> list[Piece]:
        """The pieces and all that they need, less what is taken."""
        found = [piece for piece in pieces if piece not in self.taken]
        for piece in found:
            found += [other for other in dict.fromkeys(piece.needs) if other not in self.taken and other not in found]
        return found

    def price(self, pieces: Sequence[Piece]) -> Price:
        cost, items = 0.0, 0
        headings: dict[_Heading, float] = {}
        for piece in pieces:
            text, gap = self._text_costs(piece)
            wrapping, above = self._wrapping_costs(piece.offer)
            headings |= above
            opens = piece.before not in self.taken and piece.before not in pieces
            cost += text + (wrapping if opens else gap)
            items += opens
            if piece.after is not None and piece.after in self.taken:
                cost += self._text_costs(piece.after)[1] - self._wrapping_costs(piece.after.offer)[0]
                items -= 1
        return Price(cost + sum([size for key, size in headings.items() if key not in self._headings]), items)

    def take(self, pieces: Sequence[Piece]) -> bool:
        """All of them, if they fit the budget and the limit."""
        cost, items = self.price(pieces)
        if not pieces or cost > self.room:
            return not pieces
        queries = {piece.offer.query for piece in pieces}
        added = {
            q: self.price([p for p in pieces if p.offer.query == q]).items if len(queries) > 1 else items
            for q in queries
        }
        if any(self._items[query] + more > self.limit for query, more in added.items()):
            return False
        self.room -= cost
        self._items.update(added)
        self._headings.update(key for piece in pieces for key in self._wrapping_costs(piece.offer)[1])
        self.taken.update(dict.fromkeys(pieces))
        self._steps.append(pieces)
        return True

    def undo(self) -> None:
        """Give back what was taken last. Nothing can be taken afterwards."""
        self.room = 0
        for piece in self._steps.pop():
            del self.taken[piece]

    def _text_costs(self, piece: Piece) -> tuple[float, float]:
        if (costs := self._texts.get(piece)) is None:
            cost, quote = self.budget.cost, self.layout.quote
            costs = self._texts[piece] = cost(quote(piece.text)), cost(quote(piece.gap))
        return costs

    def _wrapping_costs(self, offer: Offer) -> tuple[float, dict[_Heading, float]]:
        if (costs := self._wrappings.get(offer)) is None:
            lines, source = self.layout.headings(offer.shown), offer.shown["source"]["id"]
            above = {(source, lines[: level + 1]): self.budget.cost(line) for level, line in enumerate(lines)}
            costs = self._wrappings[offer] = self.budget.cost(self.layout.wrapping(offer.shown)), above
        return costs
