"""Pieces: what the packer takes or leaves. A piece is a whole item or, with excerpts, a sentence of one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from recallq_workers.ranking.packing import thoughts, weights
from recallq_workers.ranking.packing.offers import Offer
from recallq_workers.ranking.packing.sentences import (
    Sentence,
    introduces,
    sentences,
    starts_with_denial,
    starts_with_pronoun,
)
from recallq_workers.ranking.packing.worth import SentenceScorer

_PROSE_FILES = (".md", ".mdx", ".markdown", ".rst", ".txt")


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    offer: Offer
    start: int
    end: int
    """In characters of the offer's text."""
    chance: float
    """The chance that it is evidence. 0 for one that is not worth taking for its own sake."""
    before: "Piece | None" = None
    after: "Piece | None" = None
    """The pieces beside it, with which it is quoted as one item if they are taken too."""
    gap: str = ""
    """The text between `before` and it."""
    needs: list["Piece"] = field(default_factory=list)
    """It is not taken without these."""
    wants: list["Piece"] = field(default_factory=list)
    """These come with it if they fit."""

    @property
    def worth(self) -> float:
        """The expected amount of evidence in it. In a document that grows with its length, but more slowly."""
        power = weights.LENGTH_POWER if self.offer.item.message_id is None else 0.0
        return float(self.chance * ((self.end - self.start) / 200) ** power)

    @property
    def text(self) -> str:
        return self.offer.item.text[self.start : self.end]


def pieces_of(
    offers: Sequence[Offer], scorers: Sequence[SentenceScorer] | None, seen: Collection[tuple[int, int, int]]
) -> dict[Offer, list[Piece]]:
    """With `scorers`, one for each query, items are split into sentences. Earlier rounds have quoted `seen`."""
    by_item = {offer.item.id: offer for offer in offers}
    neighbours = [(by_item[offer.previous], offer) for offer in offers if offer.previous is not None]
    introducing = {before for before, offer in neighbours if _introduces(before, offer)}
    together = [(a, b) for a, b in neighbours if thoughts.belong_together(a.item, b.item, excerpts=bool(scorers))]
    needed = {offer for pair in together for offer in pair} | {offer for offer in offers if offer.pinned}
    needed |= {next(o for o in offers if o.query == query) for query in {offer.query for offer in offers}}
    needed |= {by_item[end] for offer in offers for end, _ in offer.bridges if end in by_item}
    pieces: dict[Offer, list[Piece]] = {}
    for offer in offers:
        least = weights.LEAST_CHANCE_TO_EXCERPT if scorers and not offer.item.message_id else weights.LEAST_CHANCE
        if offer.chance < least and offer not in needed:
            continue
        is_short_message = offer.item.message_id is not None and len(offer.item.text) <= weights.WHOLE_MESSAGE_CHARS
        if scorers and not offer.pinned and offer.item.kind != "claim" and not is_short_message:
            pieces[offer] = _sentences(offer, scorers[offer.query])
        else:
            pieces[offer] = _whole(offer, last_sentence_apart=offer in introducing and not offer.pinned)
    for before, offer in neighbours:
        if before in pieces and offer in pieces:
            _link_fragments(pieces[before], pieces[offer], excerpts=scorers is not None)
    for offer, own in pieces.items() if scorers else ():
        ends = [(pieces.get(by_item[end], []), evidence) for end, evidence in offer.bridges if end in by_item]
        bridges = [piece for held, evidence in ends for piece in _making_the_bridge(held, evidence)]
        for piece in own:
            piece.needs += bridges
    return _without(pieces, seen) if seen else pieces


def split(offer: Offer) -> list[Sentence]:
    item = offer.item
    is_code = item.kind == "code" and not item.source.lower().endswith(_PROSE_FILES)
    return sentences(item.text, is_code=is_code, has_columns=" | " in (item.heading or ""))


def _whole(offer: Offer, *, last_sentence_apart: bool) -> list[Piece]:
    """An introduction may be quoted with its example, without the rest of its own fragment."""
    chance, end = offer.chance * (offer.chance >= weights.LEAST_CHANCE), len(offer.item.text)
    if not last_sentence_apart or len(parts := split(offer)) < 2 or parts[-1].kind == "code":
        return [Piece(offer, 0, end, chance)]
    rest, last = Piece(offer, 0, parts[-2].end, chance), Piece(offer, parts[-1].start, end, 0.0)
    _join(rest, last, offer.item.text[rest.end : last.start])
    rest.needs.append(last)
    return [rest, last]


def _sentences(offer: Offer, scorer: SentenceScorer) -> list[Piece]:
    parts, text = split(offer), offer.item.text
    chances = scorer.chances(offer, parts) if offer.chance >= weights.LEAST_CHANCE else [0.0] * len(parts)
    if offer.item.message_id and (total := sum(chances)):
        # The weights were fitted on documents. In a message they only share out the message's own chance.
        chances = [chance * offer.chance / total for chance in chances]
    pieces = [
        Piece(offer, part.start, part.end, chance * (chance >= weights.LEAST_SENTENCE_CHANCE))
        for part, chance in zip(parts, chances, strict=True)
    ]
    pieces[0].start, pieces[-1].end = 0, len(text)
    for piece, part in zip(pieces, parts, strict=True):
        piece.needs += [pieces[number] for number in part.needs]
    for before, piece in pairwise(pieces):
        _join(before, piece, text[before.end : piece.start])
        if introduces(before.text):
            before.wants.append(piece)
    return pieces


def _introduces(before: Offer, offer: Offer) -> bool:
    return thoughts.runs_on(before.item, offer.item) and introduces(before.item.text)


def _link_fragments(earlier: Sequence[Piece], later: Sequence[Piece], *, excerpts: bool) -> None:
    last, first = earlier[-1], later[0]
    before, item = last.offer.item, first.offer.item
    if first.offer.gap is not None:
        _join(last, first, first.offer.gap)
    if _introduces(last.offer, first.offer):
        first.needs.append(last)
        last.wants.append(first)
    elif thoughts.answers(item, before):
        for piece in later:
            piece.needs += earlier
        if thoughts.settles(item, before):
            for piece in earlier:
                piece.wants += later
    elif excerpts and thoughts.runs_on(before, item):
        if starts_with_denial(item.text):
            last.needs.append(first)
        if starts_with_denial(item.text) or starts_with_pronoun(item.text):
            first.needs.append(last)


def _join(before: Piece, piece: Piece, gap: str) -> None:
    before.after, piece.before, piece.gap = piece, before, gap


def _making_the_bridge(pieces: Sequence[Piece], evidence: str) -> Iterator[Piece]:
    """The first piece with the edge's name or, in code, its line. None is needed if the title holds the name."""
    for piece in pieces:
        item, source = piece.offer.item, piece.offer.shown["source"]
        path, _, line = evidence.partition(" ")[0].rpartition(":")
        if path == source.get("path") and line.isdecimal():
            first = source["lines"][0] + item.text.count("\n", 0, piece.start)
            holds = first <= int(line) <= first + piece.text.count("\n")
        else:
            holds = evidence in piece.text and evidence not in (item.title or "")
        if holds:
            yield piece
            return


def _without(pieces: dict[Offer, list[Piece]], seen: Collection[tuple[int, int, int]]) -> dict[Offer, list[Piece]]:
    def is_new(piece: Piece) -> bool:
        return not any(
            item == piece.offer.item.id and start < piece.end and piece.start < end for item, start, end in seen
        )

    new = {piece for own in pieces.values() for piece in own if is_new(piece)}
    for piece in new:
        piece.needs, piece.wants = [p for p in piece.needs if p in new], [p for p in piece.wants if p in new]
        piece.before, piece.after = (other if other in new else None for other in (piece.before, piece.after))
    return {offer: left for offer, own in pieces.items() if (left := [piece for piece in own if piece in new])}
