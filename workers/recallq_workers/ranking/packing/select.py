"""Spending a budget: on the best match, then where the most evidence is expected for a byte, then by rank."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recallq_shared.checkpoints import checkpoint
from recallq_shared.context.prompt import group_of
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.candidates import Offer, without
from recallq_workers.ranking.packing.pieces import Piece, Pieces
from recallq_workers.ranking.packing.render import Budget, Layout
from recallq_workers.ranking.packing.sentences import best_passage, sentences_of

MAX_STRETCH = 12
"""A piece may bring along up to this many pieces that join it to a taken one, so that the two make one item."""
LEAST_PASSAGE_BYTES = 160
"""A best match that is too big loses optional fields, in the order of `SPARED_FIRST`, until its text has this room."""
SPARED_FIRST = ("metadata", "heading", "title", "speaker", "sheet", "symbol", "path", "witness")
PASSAGE_MARGIN = 12
"""Costs are estimates, and a passage that turned out too big would be dropped with nothing to take its place."""

_Heading = tuple[object, bool, tuple[str, ...]]
"""An item's group, whether it is among the standing items, and its headings down to one level."""


class Price(NamedTuple):
    cost: float
    items: int
    """How many more items the context would have. A piece that joins two makes it one fewer."""


class _Costs(NamedTuple):
    text: float
    gap: float
    wrapping: float
    headings: dict[_Heading, float]


class Selection:
    """The pieces taken so far. Costs are close estimates: check the context as written, and `undo` if it is over."""

    def __init__(self, layout: Layout, budget: Budget, limit: int) -> None:
        self.layout, self.budget, self.limit = layout, budget, limit
        self.room = budget.room - budget.cost(layout.write([], 0)[1])
        self.taken: dict[Piece, None] = {}
        self._steps: list[Sequence[Piece]] = []
        self._items: Counter[int] = Counter()
        self._headings: set[_Heading] = set()
        self._costs: dict[Piece, _Costs] = {}
        self._wrappings: dict[tuple[Offer, bool, bool], tuple[float, dict[_Heading, float]]] = {}

    def warn(self, warning: str) -> None:
        self.room -= self.budget.cost(self.layout.warn(warning))

    def with_needs(self, pieces: Iterable[Piece]) -> list[Piece]:
        """The pieces and all that they need, less what is taken."""
        found = [piece for piece in pieces if piece not in self.taken]
        for piece in found:
            for other in piece.needs:
                if other not in self.taken and other not in found:
                    found.append(other)
        return found

    def has_room_for(self, pieces: Sequence[Piece]) -> bool:
        """Whether the budget holds the pieces, with all that they need and want."""
        if sum([piece.end - piece.start for piece in pieces]) > self.budget.bytes:
            return False
        wanted = dict.fromkeys([*pieces, *(other for piece in pieces for other in piece.wants)])
        return self.price(self.with_needs(wanted)).cost <= self.room

    def price(self, pieces: Sequence[Piece]) -> Price:
        cost, items, taken = 0.0, 0, self.taken
        headings: dict[_Heading, float] = {}
        for piece in pieces:
            own = self._costs.get(piece) or self._measure(piece)
            headings |= own.headings
            opens = piece.before not in taken and piece.before not in pieces
            cost += own.text + (own.wrapping if opens else own.gap)
            items += opens
            if piece.after is not None and piece.after in taken:
                cost += self._costs[piece.after].gap - self._costs[piece.after].wrapping
                items -= 1
        for heading, size in headings.items():
            if heading not in self._headings:
                cost += size
        return Price(cost, items)

    def take(self, pieces: Sequence[Piece]) -> bool:
        """Take all of the pieces, if they fit the budget and the limit, which counts only the matches."""
        cost, items = self.price(pieces)
        if not pieces or cost > self.room:
            return not pieces
        queries = {p.offer.query for p in pieces if not (p.offer.shown.standing or p.offer.shown.profile)}
        added = {
            q: self.price([p for p in pieces if p.offer.query == q]).items if len(queries) > 1 else items
            for q in queries
        }
        if any(self._items[query] + more > self.limit for query, more in added.items()):
            return False
        self.room -= cost
        self._items.update(added)
        self._headings.update(heading for piece in pieces for heading in self._costs[piece].headings)
        self.taken.update(dict.fromkeys(pieces))
        self._steps.append(pieces)
        return True

    def take_wanted_by(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if piece.wants:
                self.take(self.with_needs(piece.wants))

    def undo(self) -> None:
        """Give back what was taken last. Nothing can be taken afterwards."""
        self.room = 0
        for piece in self._steps.pop():
            del self.taken[piece]

    def _measure(self, piece: Piece) -> _Costs:
        cost, layout, shown = self.budget.cost, self.layout, piece.offer.shown
        # An offer can lose its witness after it was first priced.
        if (key := (piece.offer, piece.is_whole, shown.witness is None)) not in self._wrappings:
            lines = layout.headings(shown)
            above = {(group_of(shown), shown.standing, lines[: n + 1]): cost(line) for n, line in enumerate(lines)}
            self._wrappings[key] = cost(layout.wrapping(shown, is_whole=piece.is_whole)), above
        gap = cost(layout.quote(piece.gap)) if piece.gap else 0.0
        costs = self._costs[piece] = _Costs(cost(layout.quote(piece.text)), gap, *self._wrappings[key])
        return costs


def take_the_best(selection: Selection, pieces: Pieces, questions: Sequence[Question]) -> None:
    """Take what is pinned, and the likeliest piece of each question's best match: alone or cut down, if need be."""
    for query, question in enumerate(questions):
        offers = [offer for offer in pieces if offer.query == query and offer.is_found]
        pinned = [offer for offer in offers if offer.pinned]
        for offer in offers[: len(pinned) + 1]:
            best = max(pieces[offer], key=lambda piece: piece.chance)
            if not selection.take(selection.with_needs([best])) and not selection.take([best]) and offer is offers[0]:
                _take_a_passage(selection, best, question, selection.room / (len(questions) - query))


def take_by_worth(selection: Selection, offered: Pieces, queries: int) -> None:
    """Take pieces greedily, by worth for each byte. One gets cheaper once its source, or its neighbour, is taken."""
    selection.take_wanted_by(list(selection.taken))
    pieces = [piece for offer, own in offered.items() if not offer.pinned for piece in own if piece.chance]
    place_price = weights.PLACE_PRICE * selection.budget.room / (selection.limit * queries)
    numbers = {piece: number for number, piece in enumerate(pieces)}
    by_source: dict[str, list[Piece]] = {}
    for piece in pieces:
        by_source.setdefault(piece.offer.item.source, []).append(piece)

    def ways(piece: Piece) -> list[tuple[float, list[Piece]]]:
        """Each way to take it, the best first, with its worth as a negative number."""
        found = []
        for bundle in map(selection.with_needs, _stretches(selection, piece)):
            cost, items = selection.price(bundle)
            if cost <= selection.room:
                found.append((-sum([each.worth for each in bundle]) / max(cost + items * place_price, 1), bundle))
        return sorted(found, key=lambda way: way[0])

    queue: list[tuple[float, int]] = []

    def enqueue(some: Iterable[Piece]) -> None:
        for piece in some:
            if piece not in selection.taken and piece in numbers and (found := ways(piece)):
                heapq.heappush(queue, (found[0][0], numbers[piece]))

    enqueue(pieces)
    while queue:
        checkpoint()
        piece = pieces[heapq.heappop(queue)[1]]
        for _, bundle in ways(piece) if piece not in selection.taken else ():
            source = piece.offer.item.source
            is_new = not any(each in selection.taken for each in by_source[source])
            if selection.take(bundle):
                selection.take_wanted_by(bundle)
                beside = (other for each in bundle for other in (each.before, each.after) if other)
                enqueue(by_source[source] if is_new else beside)
                break


def take_the_rest(selection: Selection, groups: Iterable[Sequence[Piece]]) -> None:
    """Spend what is left on each group of pieces that fits, in turn, and then on what the taken pieces want."""
    for group in groups:
        checkpoint()
        selection.take(selection.with_needs(group))
    selection.take_wanted_by(list(selection.taken))


def _stretches(selection: Selection, piece: Piece) -> Iterator[list[Piece]]:
    """The piece by itself, and with those between it and the nearest taken one on either side."""
    yield [piece]
    for side in ("before", "after"):
        stretch, other = [piece], getattr(piece, side)
        while other is not None and other not in selection.taken and len(stretch) <= MAX_STRETCH:
            stretch.append(other)
            other = getattr(other, side)
        if len(stretch) > 1 and other in selection.taken:
            yield stretch


def _take_a_passage(selection: Selection, piece: Piece, question: Question, room: float) -> None:
    """Take the best part of a piece that is too big by itself, with less attribution if that is what it takes."""
    offer = piece.offer

    def overhead() -> float:
        return selection.price([Piece(offer, 0, 0)]).cost

    for name in SPARED_FIRST:
        if overhead() + LEAST_PASSAGE_BYTES > room:
            lean = offer.shown.model_copy(update={"source": without(offer.shown.source, name)})
            offer = replace(offer, shown=without(lean, name))
    room = min(max(room, overhead() + LEAST_PASSAGE_BYTES), selection.room - PASSAGE_MARGIN)
    allowed = int(room - overhead())
    spans = [(max(each.start, piece.start), min(each.end, piece.end)) for each in sentences_of(offer.item)]
    spans = [(start, end) for start, end in spans if start < end]
    while allowed >= len("\U0010ffff".encode()):
        passage = Piece(offer, *best_passage(offer.item.text, spans, question, allowed))
        if (excess := selection.price([passage]).cost - room) <= 0:
            selection.take([passage])
            return
        allowed = max(int(allowed - excess), allowed // 2)
