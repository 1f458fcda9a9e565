"""Pieces: what the packer takes or leaves. A piece is a whole item, or a sentence of one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from recallq_shared.checkpoints import checkpoint
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.candidates import Offer, answers, belong_together, runs_on, settles
from recallq_workers.ranking.packing.sentences import (
    SentenceScorer,
    introduces,
    sentences_of,
    starts_with_denial,
    starts_with_pronoun,
)

Excerpt = tuple[int, int, int]
"""A stored item, and the start and end of the characters that are quoted from it."""


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    offer: Offer
    start: int
    end: int
    """In characters of the offer's text."""
    chance: float = 0.0
    """The chance that it is evidence. 0 for one that does not compete for the budget."""
    before: "Piece | None" = None
    after: "Piece | None" = None
    """The pieces beside it, with which it is quoted as one item if they are taken too."""
    gap: str = ""
    """The text between `before` and it."""
    needs: list["Piece"] = field(default_factory=list)
    """It is not taken without these, which may be of any item."""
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

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == len(self.offer.item.text)


Pieces = dict[Offer, list[Piece]]


def whole_pieces(offers: Sequence[Offer], least_chance: float) -> Pieces:
    """One piece for each offer."""
    pieces = {offer: [_whole(offer, least_chance)] for offer in offers}
    _link_neighbours(pieces)
    return pieces


def sentence_pieces(offers: Sequence[Offer], scorers: Sequence[SentenceScorer], quoted: Collection[Excerpt]) -> Pieces:
    """The likely offers as sentences and the others whole, less what earlier rounds quoted. Each query has a scorer."""
    by_item = {offer.item.id: offer for offer in offers}
    bridges = {offer: [(by_item[end], name) for end, name in _bridges(offer) if end in by_item] for offer in offers}
    likely = {offer for offer in offers if offer.chance >= _least_chance_to_split(offer)}
    likely |= {next(o for o in offers if o.query == query) for query in {offer.query for offer in offers}}
    pairs = [(o.previous, o) for o in offers if o.previous and (o in likely or o.previous in likely)]
    needed = {offer for pair in pairs if belong_together(pair[0].item, pair[1].item) for offer in pair}
    needed |= {end for offer in likely for end, _ in bridges[offer]}
    needed |= {by_item[item] for item, _, _ in quoted if item in by_item}
    pieces: Pieces = {}
    for offer in offers:
        checkpoint()
        if _stays_whole(offer):
            pieces[offer] = [_whole(offer, weights.LEAST_CHANCE)]
        elif offer in likely or offer in needed:
            pieces[offer] = _sentences(offer, scorers[offer.query])
        else:
            pieces[offer] = [Piece(offer, 0, len(offer.item.text))]
    _link_neighbours(pieces)
    for offer, own in pieces.items():
        links = [piece for end, name in bridges[offer] for piece in _making_the_bridge(pieces[end], name)]
        for piece in own:
            piece.needs += links
    return _without(pieces, quoted) if quoted else pieces


def _least_chance_to_split(offer: Offer) -> float:
    return weights.LEAST_CHANCE if offer.item.message_id else weights.LEAST_CHANCE_TO_EXCERPT


def _stays_whole(offer: Offer) -> bool:
    item = offer.item
    is_short_message = item.message_id is not None and len(item.text) <= weights.WHOLE_MESSAGE_CHARS
    return offer.pinned or item.kind == "claim" or is_short_message


def _whole(offer: Offer, least_chance: float) -> Piece:
    return Piece(offer, 0, len(offer.item.text), offer.chance * (offer.chance >= least_chance))


def _sentences(offer: Offer, scorer: SentenceScorer) -> list[Piece]:
    item, parts = offer.item, sentences_of(offer.item)
    chances = scorer.chances(item, offer.chance, parts) if offer.chance >= weights.LEAST_CHANCE else [0.0] * len(parts)
    if item.message_id and (total := sum(chances)):
        # The weights were fitted on documents. In a message they only share out the message's own chance.
        chances = [chance * offer.chance / total for chance in chances]
    pieces = [
        Piece(offer, part.start, part.end, chance * (chance >= weights.LEAST_SENTENCE_CHANCE))
        for part, chance in zip(parts, chances, strict=True)
    ]
    pieces[0].start, pieces[-1].end = 0, len(item.text)
    for piece, part in zip(pieces, parts, strict=True):
        piece.needs += [pieces[number] for number in part.needs]
    for before, piece in pairwise(pieces):
        _join(before, piece, item.text[before.end : piece.start])
        if introduces(before.text):
            before.wants.append(piece)
    return pieces


def _link_neighbours(pieces: Pieces) -> None:
    """Say what the pieces at the meeting of two offers need and want of each other."""
    for offer, later in pieces.items():
        if offer.referent:
            later[0].needs.append(max(pieces[offer.referent], key=lambda piece: piece.chance))
        if offer.previous is None:
            continue
        earlier, before, item = pieces[offer.previous], offer.previous.item, offer.item
        last, first = earlier[-1], later[0]
        if offer.gap is not None:
            _join(last, first, offer.gap)
        if answers(item, before):
            for piece in later:
                piece.needs += earlier
            for piece in earlier if settles(item, before) else ():
                piece.wants += later
        elif not runs_on(before, item):
            continue
        elif introduces(before.text):
            # A sentence is cheap enough to insist on, and a whole fragment is not.
            (first.wants if last.is_whole else first.needs).append(last)
            last.wants.append(first)
        elif not last.is_whole and not first.is_whole:
            if starts_with_denial(item.text):
                last.needs.append(first)
            if starts_with_denial(item.text) or starts_with_pronoun(item.text):
                first.needs.append(last)


def _join(before: Piece, piece: Piece, gap: str) -> None:
    before.after, piece.before, piece.gap = piece, before, gap


def _bridges(offer: Offer) -> list[tuple[int, str]]:
    """For each edge by which the graph came to it: the item at either end, and the name or line that makes the edge."""
    if offer.discovery is None:
        return []
    path = offer.discovery.path
    starts = [offer.discovery.anchor, *(step.to for step in path)]
    return [(end, step.evidence) for start, step in zip(starts, path, strict=False) for end in (start, step.to)]


def _making_the_bridge(pieces: Sequence[Piece], evidence: str) -> Iterator[Piece]:
    """The first piece with the edge's name or, in code, its line. None is needed if the title holds the name."""
    path, _, line = evidence.partition(" ")[0].rpartition(":")
    for piece in pieces:
        item, source = piece.offer.item, piece.offer.shown.source
        if path == source.path and line.isdecimal():
            first = source.lines[0] + item.text.count("\n", 0, piece.start)
            holds = first <= int(line) <= first + piece.text.count("\n")
        else:
            holds = evidence in piece.text and evidence not in (item.title or "")
        if holds:
            yield piece
            return


def _without(pieces: Pieces, quoted: Collection[Excerpt]) -> Pieces:
    def is_new(piece: Piece) -> bool:
        own = piece.offer.item.id
        return not any(item == own and start < piece.end and piece.start < end for item, start, end in quoted)

    new = {piece for own in pieces.values() for piece in own if is_new(piece)}
    for piece in new:
        piece.needs, piece.wants = [p for p in piece.needs if p in new], [p for p in piece.wants if p in new]
        piece.before, piece.after = (other if other in new else None for other in (piece.before, piece.after))
    return {offer: left for offer, own in pieces.items() if (left := [piece for piece in own if piece in new])}
