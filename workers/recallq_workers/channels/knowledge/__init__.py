"""The graph channel over the knowledge graph: a beam search from the anchors, led by what the question still lacks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from recallq_workers import weights
from recallq_workers.channels.knowledge.anchors import choose_anchors
from recallq_workers.channels.knowledge.bearing import Bearing, Options, Trail
from recallq_workers.channels.knowledge.edges import exits, next_steps
from recallq_workers.corpus import Corpus, Item
from recallq_workers.findings import Discovery, Found, Neighbourhood, Question, Step
from recallq_workers.matching import Matching
from recallq_workers.reading import Ids, Scores, as_ids
from recallq_workers.shortlist import shortlist

MAX_NEIGHBOURS = 100
BEAM = 3
"""How many of a hop's best discoveries the next hop starts from."""
HORIZON = 0.02
"""An item with less than this share of the best one's chance has no bearing, and does not count towards the bound."""


def discover(corpus: Corpus, question: Question, found: Found) -> Neighbourhood:
    matching = Matching(corpus, question, found)
    anchors = choose_anchors(corpus, matching)
    if not anchors:
        return Neighbourhood("no_eligible_anchors", [], {})
    walk = _Walk(corpus, question, matching, [anchor.item for anchor in anchors])
    everything = np.ones(len(matching.reading.words))
    trails = [Trail(item, item.id, (), weight, walk.lacking(everything, item)) for item, weight in anchors]
    for hop in range(question.hops):
        trails = walk.step(trails, first=hop == 0) if trails else []
    best = sorted(walk.discovered, key=lambda item: (-walk.discovered[item].score, walk.items[item].key))
    return Neighbourhood(
        "available" if best else "no_neighbors",
        [anchor.item.id for anchor in anchors],
        {item: walk.discovered[item] for item in best[:MAX_NEIGHBOURS]},
        ["neighbors"] if walk.crowded or len(best) > MAX_NEIGHBOURS else [],
    )


class _Walk:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, anchors: Sequence[Item]) -> None:
        self._corpus, self._question, self._matching = corpus, question, matching
        self._bearing = Bearing(matching)
        self._expanded = {item.id for item in anchors}
        self._best: dict[int, float] = {}
        self.items = {item.id: item for item in anchors}
        self.discovered: dict[int, Discovery] = {}
        self.crowded = False

    def lacking(self, before: Scores, item: Item) -> Scores:
        return np.where([word in item.terms for word in self._matching.reading.words], 0.0, before)

    def step(self, trails: Sequence[Trail], *, first: bool) -> list[Trail]:
        """Take one hop from the end of each trail, and return the trails that are worth another."""
        options = self._options(trails, first=first)
        chances = [_chances(each) for each in options]
        self._read(np.concatenate([each.to for each in options]), np.concatenate(chances), first=first)
        arrivals = [
            arrival for each, chance in zip(options, chances, strict=True) for arrival in self._arrive(each, chance)
        ]
        arrivals.sort(key=lambda arrival: (-round(arrival[0], 12), self.items[arrival[2].to].key))
        onward: list[Trail] = []
        for chance, trail, step in arrivals:
            path = (*trail.path, step)
            if known := self.discovered.get(step.to):
                known.score += (1 - known.score) * chance
            else:
                self.discovered[step.to] = Discovery(chance, trail.anchor, path)
            if len(onward) < BEAM and step.to not in self._expanded:
                self._expanded.add(step.to)
                item = self.items[step.to]
                onward.append(
                    Trail(item, trail.anchor, path, chance * weights.ONWARD, self.lacking(trail.lacking, item))
                )
        return onward

    def _options(self, trails: Sequence[Trail], *, first: bool) -> list[Options]:
        direction, relations = self._question.direction, self._question.relations
        ways = [exits(trail.item, direction, relations) for trail in trails]
        postings = self._corpus.postings({way.term for each in ways for way in each})
        beside: Mapping[int, Mapping[int, int]] = {}
        if first if relations is None else "next" in relations:
            beside = self._corpus.beside([trail.item.id for trail in trails], 1)
        return [
            self._bearing.options(
                trail, each, next_steps(dict(beside.get(trail.item.id, {})), direction, relations), postings
            )
            for trail, each in zip(trails, ways, strict=True)
        ]

    def _read(self, to: Ids, chances: Scores, *, first: bool) -> None:
        """Fetch the likeliest items. Only those that come back can be stepped on."""
        ids, where = np.unique(to, return_inverse=True)
        best = np.zeros(len(ids))
        np.maximum.at(best, where, chances)
        wanted = self._question.limit + 4 if first else self._question.limit // 2 + 4
        near = best >= HORIZON * best.max(initial=0.0)
        if np.count_nonzero(near) > MAX_NEIGHBOURS:
            eligible = np.isin(ids, as_ids(list(self._corpus.eligible(ids[near].tolist()))))
            self.crowded |= int(eligible.sum()) > MAX_NEIGHBOURS
            ids, best = ids[eligible | ~near], best[eligible | ~near]
        chosen = ids[shortlist(best, wanted, wanted // 2)].tolist()
        self._fetch(chosen)
        if len(ids) > len(chosen) > 2 * sum(item in self.items for item in chosen):
            eligible = np.isin(ids, as_ids(list(self._corpus.eligible(ids.tolist()))))
            self._fetch(ids[eligible][shortlist(best[eligible], wanted, wanted // 2)].tolist())

    def _fetch(self, ids: Sequence[int]) -> None:
        if missing := [item for item in ids if item not in self.items]:
            self.items.update(self._corpus.items(missing))

    def _arrive(self, options: Options, chances: Scores) -> Iterator[tuple[float, Trail, Step]]:
        """The best edge to each item that has been read."""
        read = np.isin(options.to, as_ids(list(self.items)), kind="sort").nonzero()[0]
        reached = set()
        for at in read[np.argsort(-chances[read], kind="stable")].tolist():
            to, way = int(options.to[at]), options.ways[options.way[at]]
            if to not in reached:
                step = way if isinstance(way, Step) else way.step(self.items[to], self._question.relations)
                if step:
                    reached.add(to)
                    yield float(chances[at]), options.trail, step


def _chances(options: Options) -> Scores:
    """The edges out of one item compete, with each other and with stopping, so only a few neighbours get far."""
    if not len(options.to):
        return np.empty(0)
    odds = np.exp(options.odds)
    order = np.lexsort((-odds, options.to))
    best = order[np.concatenate(([True], np.diff(options.to[order]) != 0))]
    return np.asarray(options.trail.chance * odds / (1 + np.sort(odds[best]).sum()))
