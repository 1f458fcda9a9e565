"""The graph channel over the knowledge graph: a beam search from the anchors, led by what the question still lacks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recallq_workers import terms, weights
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
HORIZON = 0.05
"""An item with less than this share of a hop's best chance is not followed, and does not count towards the bound."""


def discover(corpus: Corpus, question: Question, found: Found) -> Neighbourhood:
    matching = Matching(corpus, question, found)
    anchors = choose_anchors(corpus, matching)
    if not anchors:
        return Neighbourhood("no_eligible_anchors", [], {})
    walk = _Walk(corpus, question, matching, [anchor.item for anchor in anchors])
    everything = np.ones(len(matching.reading.words))
    trails = [Trail(a.item, a.item.id, (), a.chance, walk.lacking(everything, a.item)) for a in anchors]
    for _ in range(question.hops):
        trails = walk.step(trails) if trails else []
    best = sorted(walk.discovered, key=lambda item: (-walk.discovered[item].score, walk.items[item].key))
    return Neighbourhood(
        "available" if best else "no_neighbors",
        [anchor.item.id for anchor in anchors],
        {item: walk.discovered[item] for item in best[:MAX_NEIGHBOURS]},
        ["neighbors"] if walk.crowded or len(best) > MAX_NEIGHBOURS else [],
    )


class _Reach(NamedTuple):
    """The items one step from a trail's end, in ascending order, with the chance that each is the next evidence."""

    options: Options
    odds: Scores
    ids: Ids
    chances: Scores


class _Walk:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, anchors: Sequence[Item]) -> None:
        self._corpus, self._question, self._matching = corpus, question, matching
        self._bearing = Bearing(matching)
        self._anchors = [item.id for item in anchors]
        self._expanded = set(self._anchors)
        self.items = {item.id: item for item in anchors}
        self.discovered: dict[int, Discovery] = {}
        self.crowded = False

    def lacking(self, before: Scores, item: Item) -> Scores:
        return np.where([word in item.terms for word in self._matching.reading.words], 0.0, before)

    def step(self, trails: Sequence[Trail]) -> list[Trail]:
        """Take one hop from the end of each trail, and return the trails that are worth another."""
        reaches = [self._reach(options) for options in self._options(trails) if options and len(options.to)]
        if not reaches:
            return []
        limit = self._question.limit
        self._read(reaches, wanted=limit // 2 + 3 if trails[0].path else limit + 2)
        arrivals = [arrival for reach in reaches for arrival in self._arrive(reach)]
        arrivals.sort(key=lambda arrival: (-round(arrival[0], 12), self.items[arrival[2].to].key))
        onward: list[Trail] = []
        for chance, trail, step in arrivals:
            path = (*trail.path, step)
            if known := self.discovered.get(step.to):
                known.score += (1 - known.score) * chance
            else:
                self.discovered[step.to] = Discovery(chance, trail.anchor, path)
            if len(onward) < BEAM and step.to not in self._expanded and chance >= HORIZON * _lead(onward):
                self._expanded.add(step.to)
                item = self.items[step.to]
                lacking = self.lacking(trail.lacking, item)
                onward.append(Trail(item, trail.anchor, path, chance * weights.ONWARD, lacking))
        return onward

    def _options(self, trails: Sequence[Trail]) -> Iterator[Options | None]:
        direction, relations = self._question.direction, self._question.relations
        ways = [exits(trail.item, direction, relations) for trail in trails]
        postings = self._corpus.postings(
            {way.term for each in ways for way in each} | {terms.source_term(trail.item.source) for trail in trails}
        )
        beside: Mapping[int, Mapping[int, int]] = {}
        # Adjacency is a weak edge and costs a round trip, so later hops take it only when it is asked for by name.
        if not trails[0].path if relations is None else "next" in relations:
            beside = self._corpus.beside([trail.item.id for trail in trails], 1)
        for trail, each in zip(trails, ways, strict=True):
            adjacent = next_steps(beside.get(trail.item.id, {}), direction, relations)
            yield self._bearing.options(trail, each, adjacent, postings)

    def _reach(self, options: Options) -> _Reach:
        """An item's neighbours compete with each other, and with the path ending there, so only a few get far."""
        odds = options.odds()
        ids, where = np.unique(options.to, return_inverse=True)
        summed = np.bincount(where, odds)
        # Anchors are in hand already. They take no chance away from the rest.
        in_hand = (ids[:, None] == self._anchors).any(axis=1)
        rivals = 1 + np.sort(summed[~in_hand]).sum() + summed * in_hand
        return _Reach(options, odds, ids, options.trail.chance * summed / rivals)

    def _read(self, reaches: Sequence[_Reach], wanted: int) -> None:
        """Fetch the likeliest items. Only those that come back can be stepped on."""
        ids, where = np.unique(np.concatenate([reach.ids for reach in reaches]), return_inverse=True)
        chances = np.bincount(where, np.concatenate([reach.chances for reach in reaches])).astype(np.float64)
        chosen = ids[shortlist(chances, wanted, wanted // 2)].tolist()
        near = chances >= HORIZON * np.sort(chances)[-min(len(chances), BEAM + 1)]
        if not (is_crowded := np.count_nonzero(near) > MAX_NEIGHBOURS):
            self._fetch(chosen)
        if is_crowded or len(ids) > len(chosen) > 2 * sum(item in self.items for item in chosen):
            seen = self._corpus.eligible(ids[near].tolist() if is_crowded else ids.tolist())
            if len(seen) < wanted and is_crowded:
                seen |= self._corpus.eligible(ids[~near].tolist())
            self.crowded |= len(seen) > MAX_NEIGHBOURS
            eligible = np.isin(ids, as_ids(list(seen)))
            self._fetch(ids[eligible][shortlist(chances[eligible], wanted, wanted // 2)].tolist())

    def _fetch(self, ids: Sequence[int]) -> None:
        if missing := [item for item in ids if item not in self.items]:
            self.items.update(self._corpus.items(missing))

    def _arrive(self, reach: _Reach) -> Iterator[tuple[float, Trail, Step]]:
        """Each item that has been read, by the strongest edge to it."""
        options = reach.options
        read = np.array([item in self.items for item in reach.ids.tolist()])
        chances = dict(zip(reach.ids[read].tolist(), reach.chances[read].tolist(), strict=True))
        rows = read[reach.ids.searchsorted(options.to)].nonzero()[0]
        rows = rows[np.argsort(-reach.odds[rows], kind="stable")]
        for to, which in zip(options.to[rows].tolist(), options.way[rows].tolist(), strict=True):
            if to in chances:
                way = options.ways[which]
                if step := way if isinstance(way, Step) else way.step(self.items[to], self._question.relations):
                    yield chances.pop(to), options.trail, step


def _lead(trails: Sequence[Trail]) -> float:
    return trails[0].chance / weights.ONWARD if trails else 0.0
