"""From ranked candidates to offers, for the packer that spends its budget by expected evidence."""

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest

import msgspec

from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate
from recallq_workers.ranking.packing import thoughts, weights
from recallq_workers.ranking.packing.offers import Offer, PackingOptions, Shown

Show = Callable[[Sequence[Candidate]], Mapping[int, Shown]]
"""Gives candidates as they go on the wire, by item. It may leave out one that has just been erased."""
ReadGaps = Callable[[Sequence[tuple[Offer, Offer]]], Mapping[int, str]]
"""Gives the source's text between each pair of neighbours, by the later one's item."""

LONGEST_GAP = 64
"""More bytes than this between two fragments are more than white space."""


def offers_of(
    corpus: Corpus,
    ranked: Sequence[Sequence[Candidate]],
    options: PackingOptions,
    show: Show,
    read_gaps: ReadGaps,
) -> list[Offer]:
    """Each query's candidates in turns, then the neighbours that they need. `ranked` has a list for each query."""
    found: dict[int, tuple[int, Candidate]] = {}
    for turn in zip_longest(*ranked):
        for query, candidate in enumerate(turn):
            if candidate and candidate.item.id not in found:
                found[candidate.item.id] = query, _without_needless_witness(candidate)
    firsts = {candidates[0].item.id for candidates in ranked if candidates}.union(options.pinned)
    likely = [c.item for _, c in found.values() if c.chance >= weights.LEAST_CHANCE or c.item.id in firsts]
    for pair in thoughts.companions(corpus, likely, excerpts=options.excerpts):
        query = next(found[item.id][0] for item in pair if item.id in found)
        for item in pair:
            found.setdefault(item.id, (query, Candidate(item, 0.0, [], {}, chance=0.0)))
    shown = show([candidate for _, candidate in found.values()])
    offers = [
        Offer(c.item, shown[item], c.chance, query, pinned=item in options.pinned, bridges=_bridges(c))
        for item, (query, c) in found.items()
        if item in shown
    ]
    _join_neighbours(offers, read_gaps)
    return offers


def _without_needless_witness(candidate: Candidate) -> Candidate:
    """Drop the graph's path from an item that the other channels would have found by themselves."""
    helped = candidate.channels == ["graph"] or candidate.signals.get("graph", 0.0) >= weights.GRAPH_HELPED
    return candidate if helped or not candidate.discovery else msgspec.structs.replace(candidate, discovery=None)


def _bridges(candidate: Candidate) -> tuple[tuple[int, str], ...]:
    if candidate.discovery is None:
        return ()
    path = candidate.discovery.path
    starts = [candidate.discovery.anchor, *(step.to for step in path)]
    return tuple((end, step.evidence) for start, step in zip(starts, path, strict=False) for end in (start, step.to))


def _join_neighbours(offers: Sequence[Offer], read_gaps: ReadGaps) -> None:
    def place(offer: Offer, offset: int = 0) -> tuple[object, ...]:
        source, item = offer.shown["source"], offer.item
        return item.source, source.get("version"), source.get("revision"), item.title, item.position + offset

    at = {place(offer): offer for offer in offers if offer.item.kind != "claim"}
    unread = []
    for offer in at.values():
        if (before := at.get(place(offer, -1))) is None:
            continue
        offer.previous = before.item.id
        if not _may_be_one(before, offer):
            continue
        earlier, later = before.shown["source"], offer.shown["source"]
        size, line_breaks = later["bytes"][0] - earlier["bytes"][1], later["lines"][0] - earlier["lines"][1]
        if size == line_breaks:
            offer.gap = "\n" * size
        elif 0 < size <= LONGEST_GAP and offer.item.kind == "fragment":
            unread.append((before, offer))
    gaps = read_gaps(unread) if unread else {}
    for _, offer in unread:
        if (gap := gaps.get(offer.item.id, "")).isspace():
            offer.gap = gap


def _may_be_one(before: Offer, offer: Offer) -> bool:
    """Whether two neighbours may be quoted as one item: only if one attribution is true of both."""

    def labels(shown: Shown) -> list[object]:
        own = ("id", "text", "channels", "source", "witness")
        placed = {name: value for name, value in shown["source"].items() if name not in ("bytes", "lines")}
        return [placed, {name: value for name, value in shown.items() if name not in own}]

    return before.query == offer.query and labels(before.shown) == labels(offer.shown)
