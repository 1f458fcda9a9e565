"""What may go into a context: the ranked candidates, and the neighbours without which they make no sense."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol, TypeVar

from recallq.wire import results
from recallq_workers.ranking import constants
from recallq_workers.ranking.corpus import Corpus, Item, per_item
from recallq_workers.ranking.findings import Candidate, Discovery
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.referents import referents
from recallq_workers.ranking.packing.sentences import introduces, starts_with_denial, starts_with_pronoun

LONGEST_GAP = 64
"""More bytes than this between two fragments are more than white space."""
LONGEST_BARE_REPLY = 80

_Model = TypeVar("_Model", results.Item, results.Attribution)
_BARE_REPLY = re.compile(
    r"\b(?:the (?:first|second|third|fourth|last|other|\d\w\w|\w+er|\w+est)(?: (?:one|option|two))?(?= *(?:[,.!]|$))"
    r"|the \w+ ones?|the (?:former|latter)|(?:that|this) one|(?:option|number) (?:\w|one|two|three))\b"
    r"|^\W*(?:yes|yeah|yep|no|nope|sure|ok(?:ay)?|agreed|approved|correct|both|neither|either|[a-d1-9])\b"
    r"(?:\W+[\w'’]+){0,4}\W*$",
    re.IGNORECASE,
)
_OFFERS_A_CHOICE = re.compile(r"\bor\b[^.!?]*\?\s*$|\n\s*(?:[-*]|\w[.)]) .*\n(?s:.*)\?\s*$")
_EXAMPLE = re.compile(r"\s*(?:```|~~~|\||[-*+•] |\d{1,3}[.)] |\$ |>)|[^\n]*[{}();=]\s*(?:\n|$)")


@dataclass(slots=True, eq=False)
class Offer:
    """A stored item that may go into the context."""

    item: Item
    shown: results.Item
    """The whole of it, as the caller would get it."""
    chance: float = 0.0
    """The chance that it is evidence."""
    query: int = 0
    """Which of a round's follow-ups found it."""
    pinned: bool = False
    discovery: Discovery | None = None
    """The graph's path to it, unless the other channels would have found it by themselves."""
    previous: "Offer | None" = None
    """The item just before it in its source, if that is offered too."""
    referent: "Offer | None" = None
    """The earlier message without which it makes no sense."""
    gap: str | None = None
    """The source's text between `previous` and it, if the two may be quoted as one."""

    @property
    def is_found(self) -> bool:
        """False if it is offered only because a neighbour may need it."""
        return bool(self.shown.channels)


class Sources(Protocol):
    """What packing reads beyond the corpus. Both methods leave out an item that has just been erased."""

    def show(self, candidates: Sequence[Candidate]) -> Mapping[int, results.Item]:
        """Each candidate with its attribution and its witness, by item."""

    def gaps(self, neighbours: Sequence[tuple[Offer, Offer]]) -> Mapping[int, str]:
        """The source's text between each pair, by the later one's item."""


def in_turns(ranked: Sequence[Sequence[Candidate]]) -> dict[int, tuple[int, Candidate]]:
    """Each query's best candidate, then each one's second, and so on: by item, with the query that found it first."""
    found: dict[int, tuple[int, Candidate]] = {}
    for turn in zip_longest(*ranked):
        for query, candidate in enumerate(turn):
            if candidate:
                found.setdefault(candidate.item.id, (query, candidate))
    return found


def offers_of(
    corpus: Corpus,
    sources: Sources,
    found: Mapping[int, tuple[int, Candidate]],
    pinned: Collection[int],
    *,
    taken: Collection[int],
    numbered: bool,
) -> list[Offer]:
    """The candidates in order, then their companions, less those `taken`. With `numbered`, each names its follow-up."""
    offered = dict(found)
    likely = [c.item for rank, (_, c) in enumerate(found.values()) if c.chance >= weights.LEAST_CHANCE or not rank]
    for pair in _companions(corpus, likely):
        query = next(found[item.id][0] for item in pair if item.id in found)
        for each in pair:
            offered.setdefault(each.id, (query, Candidate(each, 0.0, [], {}, chance=0.0)))
    # A bare reply has the turn that it answers among its companions.
    referred_to = referents(corpus, [c.item for _, c in found.values() if not _is_bare_reply(c.item)])
    for item, each in referred_to.items():
        offered.setdefault(each.id, (found[item][0], Candidate(each, 0.0, [], {}, chance=0.0)))
    shown = sources.show([candidate for item, (_, candidate) in offered.items() if item not in taken])
    offers = []
    for item, (query, candidate) in offered.items():
        if item in shown:
            helped = candidate.channels == ["graph"] or candidate.signals.get("graph", 0.0) >= weights.GRAPH_HELPED
            own = shown[item].model_copy(update={"followup": query}) if numbered else shown[item]
            discovery = candidate.discovery if helped else None
            offers.append(Offer(candidate.item, own, candidate.chance, query, item in pinned, discovery))
    by_place = {_place(offer): offer for offer in offers if offer.item.kind != "claim"}
    by_item = {offer.item.id: offer for offer in offers}
    for offer in by_place.values():
        offer.referent = by_item.get(referred_to[offer.item.id].id) if offer.item.id in referred_to else None
        offer.previous = by_place.get(_place(offer, -1))
    return offers


def in_exchanges(best: Sequence[Offer], offers: Sequence[Offer]) -> list[Offer]:
    """The offers that were said within a few messages of one of the best."""
    said = [offer.item for offer in best if offer.item.message_id and offer.item.kind == "fragment"]
    return [
        offer
        for offer in offers
        if offer.is_found and offer.item.kind == "fragment"
        if any(offer.item.source == m.source and abs(offer.item.position - m.position) <= constants.REACH for m in said)
    ]


def compact(offers: Sequence[Offer], sources: Sources) -> None:
    """Save bytes: drop each witness that explains nothing, and let neighbours be quoted as one item."""
    unread = []
    for offer in offers:
        if offer.shown.witness and not offer.discovery:
            offer.shown = without(offer.shown, "witness")
        if (before := offer.previous) is None or before.query != offer.query or _labels(before) != _labels(offer):
            continue
        earlier, later = before.shown.source, offer.shown.source
        size, line_breaks = later.bytes[0] - earlier.bytes[1], later.lines[0] - earlier.lines[1]
        if size == line_breaks:
            offer.gap = "\n" * size
        elif 0 < size <= LONGEST_GAP and offer.item.kind == "fragment":
            unread.append((before, offer))
    gaps = sources.gaps(unread) if unread else {}
    for _, offer in unread:
        if (gap := gaps.get(offer.item.id, "")).isspace():
            offer.gap = gap


def without(model: _Model, field: str) -> _Model:
    """A copy in which the field is not set, and so is not sent."""
    return model.model_validate({name: getattr(model, name) for name in model.model_fields_set - {field}})


def answers(reply: Item, before: Item) -> bool:
    return reply.message_id != before.message_id and _is_bare_reply(reply)


def settles(reply: Item, before: Item) -> bool:
    """Whether the reply picks one of the things that the turn before it offers."""
    return answers(reply, before) and _offers_a_choice(before)


def runs_on(before: Item, item: Item) -> bool:
    """Whether the two are in one section of one text."""
    return (before.message_id, before.heading, before.title) == (item.message_id, item.heading, item.title)


def belong_together(before: Item, item: Item) -> bool:
    if not runs_on(before, item):
        return answers(item, before)
    return introduces(before.text) or starts_with_denial(item.text) or starts_with_pronoun(item.text)


def _companions(corpus: Corpus, items: Sequence[Item]) -> list[tuple[Item, Item]]:
    """The pairs of neighbours, earlier first, in which one of the items may need the other."""
    fragments = [item for item in items if item.kind == "fragment"]
    sides = [(item, -1) for item in fragments if item.position and _may_refer_back(item)]
    sides += [(item, 1) for item in fragments if introduces(item.text) or _offers_a_choice(item)]
    if not sides:
        return []
    beside = corpus.beside({item.id for item, _ in sides}, 1)
    wanted = [(item, side, other) for item, side in sides if (other := beside.get(item.id, {}).get(side)) is not None]
    read = corpus.items({other for _, _, other in wanted})
    pairs = [(read[other], item) if side < 0 else (item, read[other]) for item, side, other in wanted if other in read]
    return [pair for pair in pairs if belong_together(*pair)]


@per_item
def _may_refer_back(item: Item) -> bool:
    text = item.text
    return bool(_EXAMPLE.match(text)) or starts_with_denial(text) or starts_with_pronoun(text) or _is_bare_reply(item)


@per_item
def _is_bare_reply(item: Item) -> bool:
    """Whether it is a message such as "the second one" or "yes, please"."""
    return item.message_id is not None and len(item.text) <= LONGEST_BARE_REPLY and bool(_BARE_REPLY.search(item.text))


@per_item
def _offers_a_choice(item: Item) -> bool:
    return item.message_id is not None and "?" in item.text[-8:] and bool(_OFFERS_A_CHOICE.search(item.text[-600:]))


def _place(offer: Offer, offset: int = 0) -> tuple[object, ...]:
    source, item = offer.shown.source, offer.item
    return item.source, source.version, source.revision, item.title, item.position + offset


def _labels(offer: Offer) -> tuple[object, ...]:
    """What an item that quotes two neighbours would say of both, and so must be true of both."""
    shown = offer.shown
    return shown.kind, shown.historical, vars(shown.source) | {"bytes": None, "lines": None}
