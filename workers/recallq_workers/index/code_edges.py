"""The edges of the selected snapshots: within each, between them, and from the prose that names their facts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from psycopg.types.range import Range

from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking import terms
from recallq_workers.ranking.channels.code.edges import POSSIBLE_CALL, Edge, Relations, first_item, relation_of
from recallq_workers.ranking.channels.code.parts import Ranges
from recallq_workers.ranking.channels.knowledge.edges import Direction
from recallq_workers.ranking.channels.knowledge.provenance import provenance_steps
from recallq_workers.ranking.corpus import Item

SQL = named_queries(__file__)
MAX_HOMONYMS = 12
"""A name that more facts have, such as `__init__.py`, points at none of them."""
FAIR_SHARE = 500
"""Each item of a hop may have at least this many edges, until the total allowance is used up."""


class StoredCodeGraph:
    def __init__(self, corpus: StoredCorpus) -> None:
        self._corpus = corpus
        self._snapshots = id_array(corpus.plan.view.filters.snapshots)
        self._combined = corpus.plan.options.graph_kind == "combined"
        [(items, programs)] = self._rows("ranges")
        self.items, self.programs = _ranges(items), _ranges(programs)
        self.cut_short = False
        """Some item had more edges than were read."""

    def edges(self, items: Sequence[Item], direction: Direction, relations: Relations, allowance: int) -> list[Edge]:
        """At most `allowance` edges, all to eligible items.

        Rare relations go first, so that many callers cannot crowd them out.
        """
        code = [item for item in items if item.kind == "code"]
        prose = [item for item in items if item.id not in self.programs] if self._combined else []
        ways: list[tuple[Callable[[Sequence[Item], Relations, int], list[Edge]], list[Item]]] = []
        if direction != "in":
            ways += [(self._named_by, prose), (self._outgoing, code)]
        if direction != "out":
            ways += [(self._naming, code if self._combined else []), (self._incoming, code)]
        ways = [(way, origins) for way, origins in ways if origins]
        found = self._cited(items, direction, relations, allowance // 2) if self._combined else []
        for at, (way, origins) in enumerate(ways):
            room = allowance - len(found)
            found += way(origins, relations, room if at == len(ways) - 1 else room // 2)
        eligible = self._corpus.eligible({edge.to for edge in found})
        return [edge for edge in found if edge.to in eligible and edge.fact != first_item(edge.origin)]

    def unresolved(self) -> int:
        """How many references the snapshots' extractors could not follow. Each may be an edge that is missing."""
        [(count,)] = self._rows("unresolved")
        return min(int(count), 2**31 - 1)

    def busiest(self, limit: int) -> list[int]:
        """Facts that many edges lead to."""
        return [row[0] for row in self._rows("busiest", limit=limit)]

    def named(self, key: str, limit: int) -> list[int]:
        return [row[1] for row in self._rows("named", keys=[key], limit=limit)]

    def _outgoing(self, items: Sequence[Item], relations: Relations, limit: int) -> list[Edge]:
        rows = self._stored("outgoing", items, relations, limit)
        return [Edge(origin, relation, "out", *rest) for origin, relation, *rest in rows]

    def _incoming(self, items: Sequence[Item], relations: Relations, limit: int) -> list[Edge]:
        rows = self._stored("incoming", items, relations, limit)
        return [Edge(origin, relation, "in", *rest) for origin, relation, *rest in rows]

    def _stored(self, query: str, items: Sequence[Item], relations: Relations, limit: int) -> list[Any]:
        each = min(limit, max(limit // len(items), FAIR_SHARE))
        facts, wanted = id_array([first_item(item) for item in items]), relations and list(relations)
        if wanted and "calls" in wanted:
            wanted = [*wanted, POSSIBLE_CALL]
        rows = self._rows(query, facts=facts, relations=wanted, each=each + 1, limit=limit + 1)
        self.cut_short |= len(rows) > limit or max(Counter(row[0] for row in rows).values(), default=0) > each
        return [(items[place - 1], *rest) for place, *rest in rows[:limit]]

    def _cited(self, items: Sequence[Item], direction: Direction, relations: Relations, limit: int) -> list[Edge]:
        """The edges between claims and the code that supports them."""
        linked = self._corpus.provenance([item.id for item in items if item.kind != "fragment"])
        found = [
            Edge(item, step.relation, step.direction, step.to, step.to)
            for item in items
            for step in provenance_steps(item, linked.get(item.id, ()), direction, relations)
            if item.id in self.items or step.to in self.items
        ]
        return self._within(found, limit)

    def _named_by(self, items: Sequence[Item], relations: Relations, limit: int) -> list[Edge]:
        mentions = [
            (item, mention)
            for item in items
            for mention in item.mentions
            if mention.term[0] in (terms.NAME, terms.POINTS_AT)
            if relations is None or relation_of(mention) in relations
        ]
        facts = self._facts_named({mention.term[1:] for _, mention in mentions})
        found = [
            Edge(item, relation_of(mention), "out", fact, fact, term=mention.term, homonyms=len(named))
            for item, mention in mentions
            for named in [facts.get(mention.term[1:], [])]
            for fact in named
        ]
        return self._within(sorted(found, key=lambda edge: edge.homonyms), limit)

    def _naming(self, items: Sequence[Item], relations: Relations, limit: int) -> list[Edge]:
        keys = self._rows("keys", facts=id_array([first_item(item) for item in items]))
        marks = {terms.POINTS_AT: "links_to"}
        if relations is None or "mentions" in relations:
            marks[terms.NAME] = "mentions"
        postings = self._corpus.postings({mark + key for _, key in keys for mark in marks})
        prose = {term: held.items[self.programs.lack(held.items)] for term, held in postings.items() if len(held.items)}
        facts = self._facts_named({term[1:] for term, holders in prose.items() if len(holders)})
        used = [(place, mark + key) for place, key in keys if key in facts for mark in marks if mark + key in prose]
        found: list[Edge] = []
        for place, term in sorted(used, key=lambda pair: len(prose[pair[1]])):
            origin, relation, homonyms = items[place - 1], marks[term[0]], len(facts[term[1:]])
            holders = prose[term][: max(limit + 1 - len(found), 0)].tolist()
            found += [Edge(origin, relation, "in", to, to, term=term, homonyms=homonyms) for to in holders]
        return self._within(found, limit)

    def _facts_named(self, keys: Collection[str]) -> dict[str, list[int]]:
        facts: dict[str, list[int]] = {}
        for key, fact in self._rows("named", keys=list(keys), limit=MAX_HOMONYMS + 1) if keys else ():
            facts.setdefault(key, []).append(fact)
        return {key: named for key, named in facts.items() if len(named) <= MAX_HOMONYMS}

    def _within(self, found: list[Edge], limit: int) -> list[Edge]:
        self.cut_short |= len(found) > limit
        return found[:limit]

    def _rows(self, name: str, **params: object) -> list[Any]:
        return self._corpus.reader.rows(SQL[name], params | {"snapshots": self._snapshots})


def _ranges(ranges: Iterable[Range[int]] | None) -> Ranges:
    return Ranges([bound or 0 for each in ranges or () for bound in (each.lower, each.upper)])
