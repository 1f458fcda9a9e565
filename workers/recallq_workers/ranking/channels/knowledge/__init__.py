"""The graph channel over the knowledge graph: a beam search from the anchors, led by what the question still lacks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.channels.knowledge.anchors import Anchor, choose_anchors
from recallq_workers.ranking.channels.knowledge.edges import exits, next_steps
from recallq_workers.ranking.channels.knowledge.hops import EdgeFeatures, EdgeGroup, Hop, Trail, step_group
from recallq_workers.ranking.channels.knowledge.provenance import provenance_steps
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Discovery, Neighbourhood, Question, Step
from recallq_workers.ranking.matching import Matching
from recallq_workers.ranking.shortlist import shortlist


def discover(corpus: Corpus, question: Question, matching: Matching) -> Neighbourhood:
    anchors = choose_anchors(corpus, matching)
    if not anchors:
        return Neighbourhood("no_eligible_anchors", [], {})
    walk = Walk(corpus, question, matching, anchors)
    trails = walk.starts
    for _ in range(question.hops):
        trails = walk.step(trails) if trails else []
    best = sorted(walk.discovered, key=lambda item: (-round(walk.discovered[item].score, 9), walk.items[item].key))
    result = Neighbourhood(
        "available" if best else "no_neighbors",
        [anchor.item.id for anchor in anchors],
        {item: walk.discovered[item] for item in best[: constants.MAX_NEIGHBOURS]},
    )
    if max(len(walk.contenders), len(best)) > constants.MAX_NEIGHBOURS:
        result.bounds_reached.append("neighbors")
    if walk.edge_features.cut_short:
        result.bounds_reached.append("edges")
    return result


class Walk:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, anchors: Sequence[Anchor]) -> None:
        self._corpus, self._question, self._matching = corpus, question, matching
        self.edge_features = EdgeFeatures(matching)
        self._anchors = [anchor.item.id for anchor in anchors]
        self._expanded = set(self._anchors)
        self._least = 0.0
        self._has_plenty = len(matching.ids) >= constants.PLENTY * question.limit
        self.items = {anchor.item.id: anchor.item for anchor in anchors}
        everything = np.ones(len(matching.query.words))
        self.starts = [Trail(a.item, a.item.id, (), a.chance, self.lacking(everything, a.item)) for a in anchors]
        self.discovered: dict[int, Discovery] = {}
        self.contenders: set[int] = set()
        """Neighbours that were about as likely as the best, read or not. Too many make the coverage partial."""

    def lacking(self, before: Scores, item: Item) -> Scores:
        """`Trail.lacking`, once the item has joined the path."""
        return np.where([word in item.terms for word in self._matching.query.words], 0.0, before)

    def hop(self, trails: Sequence[Trail]) -> Hop | None:
        groups = list(self._groups(trails))
        return Hop(self._matching, trails, groups) if groups else None

    def step(self, trails: Sequence[Trail]) -> list[Trail]:
        """Take one hop from the end of each trail, and return the trails that are worth another."""
        if not (hop := self.hop(trails)):
            return []
        chances = hop.chances(self._anchors)
        self._read(hop, chances.sum(axis=0))
        arrivals = sorted(self._arrive(hop, chances), key=lambda a: (-round(a[0], 9), self.items[a[2].to].key))
        onward: list[Trail] = []
        for chance, trail, step in arrivals:
            path = (*trail.path, step)
            if known := self.discovered.get(step.to):
                known.score += (1 - known.score) * chance
            else:
                self.discovered[step.to] = Discovery(chance, trail.anchor, path)
            chance *= constants.ONWARD
            is_likely = not onward or chance >= constants.HORIZON * onward[0].chance
            if len(onward) < constants.BEAM and is_likely and step.to not in self._expanded:
                self._expanded.add(step.to)
                item = self.items[step.to]
                onward.append(Trail(item, trail.anchor, path, chance, self.lacking(trail.lacking, item)))
        is_full = len(self.discovered) >= self._question.limit or self._has_plenty
        return [trail for trail in onward if trail.chance >= constants.LEAST_CHANCE or not is_full]

    def _groups(self, trails: Sequence[Trail]) -> Iterator[EdgeGroup]:
        direction, relations = self._question.direction, self._question.relations
        items = [trail.item for trail in trails]
        ways = [exits(item, direction, relations, guess=self._may_guess(item)) for item in items]
        wanted = {way.term for each in ways for way in each} | {terms.source_term(item.source) for item in items}
        postings = self._corpus.postings(wanted)
        cited = self._corpus.provenance([item.id for item in items])
        # Adjacency is a weak edge and costs a round trip, so later hops take it only when it is asked for by name.
        beside: Mapping[int, Mapping[int, int]] = {}
        if not trails[0].path if relations is None else "next" in relations:
            in_company = [
                item.id
                for item in items
                if len(postings[terms.source_term(item.source)].items) > 1 and not self._needs_a_bridge(item)
            ]
            beside = self._corpus.beside(in_company, 1) if in_company else {}
        for number, (trail, item) in enumerate(zip(trails, items, strict=True)):
            steps = next_steps(beside.get(item.id, {}), direction, relations)
            steps += provenance_steps(item, cited.get(item.id, ()), direction, relations)
            yield from (step_group(number, step) for step in steps)
            own = ways[number]
            if self._needs_a_bridge(item):
                own = [way for way in own if self.edge_features.is_bridge(way, postings[way.term])]
            if own:
                yield from self.edge_features.groups(number, trail, own, postings)

    def _may_guess(self, item: Item) -> bool:
        """Whether to follow guessed names out of the item.

        With plenty of direct matches, such an edge from a message or from deep in a long text almost never ranks.
        """
        return not self._has_plenty or (item.message_id is None and item.position < constants.DEEP_POSITION)

    def _needs_a_bridge(self, item: Item) -> bool:
        """Whether only a link or a rare name is worth a hop from the item. If it has neither, the walk ends there.

        Fusion reads the messages around a match anyway, and a chat's common names lead to half of it.
        """
        return self._has_plenty and item.message_id is not None and self._question.relations is None

    def _read(self, hop: Hop, chances: Scores) -> None:
        """Fetch the likeliest items, and note all that came close."""
        is_first, limit = not hop.trails[0].path, self._question.limit
        wanted = limit + 2 if is_first else limit // 2 + 3
        chosen = hop.ids[shortlist(chances, wanted, wanted // 2)].tolist()
        self.items.update(self._corpus.items([item for item in chosen if item not in self.items]))
        new = chances * (hop.ids[:, None] != self._anchors).all(axis=1)
        if is_first and len(new) > 2:
            self._least = constants.CONTENDING * float(np.partition(new, -3)[-3])
        self.contenders.update(hop.ids[new > self._least].tolist())

    def _arrive(self, hop: Hop, chances: Scores) -> Iterator[tuple[float, Trail, Step]]:
        """For each trail and each read item that it reaches: the chance, the trail, and its strongest edge there."""
        ids = hop.ids.tolist()
        edges = np.array([item in self.items for item in ids])[hop.column].nonzero()[0]
        edges = edges[np.argsort(-hop.strength[edges], kind="stable")]
        reached = set()
        for number, column in zip(hop.group[edges].tolist(), hop.column[edges].tolist(), strict=True):
            row, way = hop.groups[number][:2]
            if (row, column) not in reached and (chance := float(chances[row, column])):
                step = way if isinstance(way, Step) else way.step(self.items[ids[column]], self._question.relations)
                if step:
                    reached.add((row, column))
                    yield chance, hop.trails[row], step
