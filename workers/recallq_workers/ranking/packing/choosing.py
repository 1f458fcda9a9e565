"""Spending a budget where the expected evidence for a byte is highest."""

import heapq
from collections.abc import Iterator, Mapping, Sequence

from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.offers import Offer
from recallq_workers.ranking.packing.pack import LEAST_PASSAGE_BYTES, SPARED_FIRST
from recallq_workers.ranking.packing.passage import best_passage
from recallq_workers.ranking.packing.pieces import Piece, split
from recallq_workers.ranking.packing.selection import Selection

MAX_STRETCH = 12
"""A piece may bring along up to this many pieces that join it to a taken one, so that the two make one item."""
PASSAGE_MARGIN = 12
"""Costs are estimates, and a passage that turned out too big would be dropped with nothing to take its place."""


def choose(
    selection: Selection, pieces: Mapping[Offer, Sequence[Piece]], questions: Sequence[Question], *, excerpts: bool
) -> None:
    """Take what is pinned, then each question's best, then the rest."""
    by_query = [[offer for offer in pieces if offer.query == query] for query in range(len(questions))]
    for query, offers in enumerate(by_query):
        pinned = [offer for offer in offers if offer.pinned]
        for offer in [*pinned, *[offer for offer in offers if not offer.pinned and offer.shown["channels"]][:1]]:
            best = max(pieces[offer], key=lambda piece: piece.chance)
            if not _take(selection, best) and not selection.take([best]) and offer is offers[0]:
                _take_a_passage(selection, best, questions[query], selection.room / (len(questions) - query))
    likely = [piece for own in pieces.values() for piece in own if piece.chance and not piece.offer.pinned]
    if not excerpts:
        # If all fit, keep the ranking's choice: it also weighs what chances omit, such as the variety of sources.
        first = {offer for offers in by_query for offer in offers[: selection.limit]}
        ranked = [piece for piece in likely if piece.offer in first]
        if selection.price(selection.with_needs(ranked)).cost <= selection.room:
            for piece in ranked:
                _take(selection, piece)
            return
    _take_by_worth(selection, likely, len(questions))


def _take(selection: Selection, piece: Piece) -> bool:
    bundle = selection.with_needs([piece])
    taken = selection.take(bundle)
    if taken:
        _take_wanted(selection, bundle)
    return taken


def _take_wanted(selection: Selection, taken: Sequence[Piece]) -> None:
    for piece in taken:
        if piece.wants:
            selection.take(selection.with_needs(piece.wants))


def _take_by_worth(selection: Selection, pieces: Sequence[Piece], queries: int) -> None:
    """Greedily, by chance for each byte. A piece gets cheaper once its source, or the piece beside it, is taken."""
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

    def offer(some: Iterator[Piece]) -> None:
        for piece in some:
            if piece not in selection.taken and piece in numbers and (found := ways(piece)):
                heapq.heappush(queue, (found[0][0], numbers[piece]))

    offer(iter(pieces))
    while queue:
        piece = pieces[heapq.heappop(queue)[1]]
        for _, bundle in ways(piece) if piece not in selection.taken else ():
            source = piece.offer.item.source
            is_new = not any(each in selection.taken for each in by_source[source])
            if selection.take(bundle):
                _take_wanted(selection, bundle)
                beside = (other for each in bundle for other in (each.before, each.after) if other)
                offer(iter(by_source[source]) if is_new else beside)
                break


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
    """The best part of a piece that is too big by itself, with less attribution if that is what it takes."""
    offer, data = piece.offer, piece.text.encode()
    source = dict(offer.shown["source"])
    shown = offer.shown | {"source": source}

    def part(start: int, end: int) -> Piece:
        lean = Offer(offer.item, shown, offer.chance, offer.query)
        return Piece(
            lean, piece.start + len(data[:start].decode()), piece.start + len(data[:end].decode()), piece.chance
        )

    for name in (*SPARED_FIRST, "witness"):
        if selection.price([part(0, 0)]).cost + LEAST_PASSAGE_BYTES > room:
            (shown if name == "witness" else source).pop(name, None)
    room = min(max(room, selection.price([part(0, 0)]).cost + LEAST_PASSAGE_BYTES), selection.room - PASSAGE_MARGIN)
    allowed = int(room - selection.price([part(0, 0)]).cost)
    parts = [(max(s.start, piece.start) - piece.start, min(s.end, piece.end) - piece.start) for s in split(offer)]
    while allowed >= len("\U0010ffff".encode()):
        passage = part(*best_passage(piece.text, question, allowed, [span for span in parts if span[0] < span[1]]))
        if (excess := selection.price([passage]).cost - room) <= 0:
            selection.take([passage])
            return
        allowed = max(int(allowed - excess), allowed // 2)
