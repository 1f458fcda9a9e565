"""A beam search over code's edges, led by the relation that the question names and the words that it still lacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Scores, as_ids
from recallq_workers.ranking.channels.code.cues import asked_edges
from recallq_workers.ranking.channels.code.edges import POSSIBLE_CALL, CodeGraph, Edge, first_item
from recallq_workers.ranking.channels.knowledge.anchors import Anchor
from recallq_workers.ranking.channels.knowledge.hops import Trail
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Discovery, Question
from recallq_workers.ranking.matching import Matching, weighed


class Walk:
    def __init__(self, corpus: Corpus, graph: CodeGraph, question: Question, matching: Matching) -> None:
        self._corpus, self._graph, self._question, self._matching = corpus, graph, question, matching
        self._asked = asked_edges(question.text)
        self._items: dict[int, Item] = {}
        self._expanded: set[int] = set()
        self.discovered: dict[int, Discovery] = {}
        self.crowded = False
        self._met: set[tuple[int, str, str]] = set()
        """The relations and directions of the edges at each item."""

    def run(self, anchors: Sequence[Anchor], allowance: int) -> None:
        """Reads at most `allowance` edges."""
        question, everything = self._question, np.ones(len(self._matching.query.words))
        trails = [Trail(a.item, a.item.id, (), a.chance, self._lacking(everything, a.item)) for a in anchors]
        for hops_left in range(question.hops, 0, -1):
            origins = [trail.item for trail in trails]
            self._items.update((item.id, item) for item in origins)
            self._expanded.update(map(first_item, origins))
            edges = self._graph.edges(origins, question.direction, question.relations, allowance // hops_left)
            allowance -= len(edges)
            self._met.update((edge.origin.id, edge.relation, edge.direction) for edge in edges)
            trails = self._arrive(sorted(self._chances(trails, edges), key=lambda arrival: -round(arrival[0], 12)))

    def lacks_calls(self, anchor: Item) -> bool:
        """Whether the question asks for callers or callees, and the anchor has no edge that would answer it."""
        asked = self._asked | {(relation, way) for relation in self._question.relations or () for way in ("in", "out")}
        possible = {(POSSIBLE_CALL, way) for relation, way in asked if relation == "calls"}
        return bool(possible) and not any((anchor.id, *kind) in self._met for kind in asked | possible)

    def _chances(self, trails: Sequence[Trail], edges: Sequence[Edge]) -> Iterator[tuple[float, Trail, Edge]]:
        """Edges of one kind compete with each other only, so that a thousand callers leave room for one runbook."""
        by_origin = {trail.item.id: trail for trail in trails}
        behind = {
            origin: {first_item(self._items[item]) for item in (trail.anchor, *(step.to for step in trail.path))}
            for origin, trail in by_origin.items()
        }
        kinds: defaultdict[tuple[int, str, str], dict[int, Edge]] = defaultdict(dict)
        for edge in edges:
            if edge.fact not in behind[edge.origin.id]:
                kinds[edge.origin.id, edge.relation, edge.direction].setdefault(edge.to, edge)
        for (origin, relation, direction), rivals in kinds.items():
            trail, ids = by_origin[origin], sorted(rivals)
            homonyms = np.array([rivals[to].homonyms for to in ids])
            relevance = np.exp(self._relevance(trail, ids)) / homonyms
            chances = (
                trail.chance * self._strength(relation, direction) * np.sqrt(relevance / relevance.sum() / homonyms)
            )
            yield from ((chance, trail, rivals[to]) for to, chance in zip(ids, chances.tolist(), strict=True))

    def _strength(self, relation: str, direction: str) -> float:
        if relation == POSSIBLE_CALL:
            return constants.CODE_POSSIBLE * self._strength("calls", direction)
        is_asked = (relation, direction) in self._asked or relation in (self._question.relations or ())
        return constants.CODE_ASKED_FOR if is_asked else constants.CODE_RELATIONS.get(relation, constants.CODE_POINTER)

    def _relevance(self, trail: Trail, ids: list[int]) -> Scores:
        query, to = self._matching.query, as_ids(ids)
        bm25 = query.bm25(to)
        lacking = trail.lacking @ bm25 / (float(trail.lacking @ query.idf) + query.idf_of(1) / 2)
        own = weighed(weights.RELEVANCE, self._matching.features(to, bm25))
        return np.asarray(constants.CODE_LACKING * lacking + constants.CODE_MATCH * own)

    def _arrive(self, arrivals: list[tuple[float, Trail, Edge]]) -> list[Trail]:
        reached = list(dict.fromkeys(edge.to for _, _, edge in arrivals))
        self.crowded |= len(reached) > constants.MAX_NEIGHBOURS
        read = self._corpus.items(reached[: constants.MAX_NEIGHBOURS])
        self._items.update(read)
        onward: list[Trail] = []
        for chance, trail, edge in arrivals:
            if (item := read.get(edge.to)) and (step := edge.step(item, self._question.relations)):
                path = (*trail.path, step)
                # A longer path may score higher, but the shorter one explains the item better.
                known = self.discovered.setdefault(item.id, Discovery(chance, trail.anchor, path))
                known.score = max(known.score, chance)
                if len(onward) < constants.CODE_BEAM and first_item(item) not in self._expanded:
                    self._expanded.add(first_item(item))
                    lacking = self._lacking(trail.lacking, item)
                    onward.append(Trail(item, trail.anchor, path, chance * constants.CODE_ONWARD, lacking))
        return onward

    def _lacking(self, before: Scores, item: Item) -> Scores:
        return np.where([word in item.terms for word in self._matching.query.words], 0.0, before)
