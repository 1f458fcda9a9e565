"""The graph as the explorer sees it: items, and the sources and entities that a recall's witness steps across."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from recallq.wire.code import CodeRelationName
from recallq_shared.storage.database import named_queries
from recallq_shared.text import names
from recallq_workers.explorer import entities
from recallq_workers.index.code_edges import StoredCodeGraph
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.eligible import eligibility_predicate
from recallq_workers.ranking import terms
from recallq_workers.ranking.channels.code.edges import first_item
from recallq_workers.ranking.channels.code.parts import Part
from recallq_workers.ranking.channels.knowledge.edges import Direction, exits, next_steps
from recallq_workers.ranking.channels.knowledge.naming import WRITTEN, naming, namings, terms_of
from recallq_workers.ranking.channels.knowledge.provenance import provenance_steps
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Family, Step

SQL = named_queries(__file__)
MAX_VERTICES = 5_000
MAX_EDGES = 20_000
MAX_MATCHES = 20
"""The most vertices that one name in a request may match."""
SPEAKERS_SAMPLED = 200
"""How many messages are read to learn which speakers a name stands for."""
REFERENCES = frozenset(get_args(CodeRelationName)) - {"declares", "has_method"}
"""The relations that an extractor finds by following a name, and so may miss."""
_EXCERPT_ID = re.compile(r"([a-z2-7]{12})\.\d+")
"""An item's ID, and where in the item an excerpt starts."""


class Named(NamedTuple):
    kind: Literal["source", "entity"]
    key: str


Vertex = int | Named
"""An item's ID, or a source or an entity. A code fact is the ID of its first item."""


class Link(NamedTuple):
    start: Vertex
    end: Vertex
    relation: str
    family: Family
    evidence: str
    line: int | None = None
    """For an edge in code, the line of `start` that makes it."""


class GraphReader:
    """Everything is read through the corpus, so what the caller may not see is neither shown nor stepped on."""

    def __init__(self, corpus: StoredCorpus, relations: Collection[str] | None) -> None:
        self.corpus, self._relations = corpus, relations
        self._kind = corpus.plan.options.graph_kind
        code = StoredCodeGraph(corpus) if corpus.plan.view.filters.snapshots else None
        self._written = Part(corpus, code.items.lack) if code else corpus
        self._code = code if self._kind != "knowledge" else None
        self.labels: dict[Named, str] = {}
        self.bounds: set[str] = set()
        self._speakers: set[Named] = set()
        """Those that the request names. No walk passes through another, who would join all that they ever said."""
        self._seen: set[Vertex] = set()
        self._edges = 0

    def find(self, name: str) -> list[Vertex]:
        """The vertices that a request's name stands for: by ID, else as a source, a code fact or an entity."""
        prefix, _, rest = name.partition(":")
        if prefix in ("source", "entity", "code", "fragment", "claim") and (found := self._find(rest, prefix)):
            return found
        kinds = ("source", "fragment", "code", "claim", "entity")
        return next((found for kind in kinds if (found := self._find(name, kind))), [])

    def holds(self, item: Item) -> bool:
        """Whether an eligible item belongs to this kind of graph."""
        return self._code is not None if item.kind == "code" else self._kind != "repository"

    def unresolved(self, vertices: Collection[Vertex]) -> int:
        """How many references were not followed, if edges at these vertices may be missing for that reason."""
        if self._code is None or REFERENCES.isdisjoint(self._relations or REFERENCES):
            return 0
        in_programs = any(isinstance(vertex, int) and vertex in self._code.programs for vertex in vertices)
        return self._code.unresolved() if in_programs else 0

    def overview(self, limit: int) -> list[Vertex]:
        facts = (self._code.busiest(limit) or self._select("first_files", limit=limit)) if self._code else []
        newest = self._select("newest", limit=limit) if self._kind != "repository" else []
        return list(self.corpus.items([*facts[: max(limit // 2, limit - len(newest))], *newest][:limit]))

    def links(self, frontier: Sequence[Vertex], direction: Direction) -> list[Link]:
        """The edges at some vertices, the most telling first, for as long as the bounds allow."""
        self._seen.update(frontier)
        found: list[Link] = []
        for link in self._all(frontier, direction):
            if self._relations is None or link.relation in self._relations:
                if not self._room():
                    break
                self._edges += 1
                self._seen.update((link.start, link.end))
                found.append(link)
        return found

    def _all(self, frontier: Sequence[Vertex], direction: Direction) -> Iterator[Link]:
        items = list(self.corpus.items([vertex for vertex in frontier if isinstance(vertex, int)]).values())
        written = [item for item in items if item.kind != "code"]
        if self._code and items:
            yield from self._through_code(self._code, items, direction)
        if written:
            yield from self._supports(written, direction)
            yield from self._pointers(written, direction)
        if named := [vertex for vertex in frontier if isinstance(vertex, Named)]:
            yield from self._holders(named, direction)
        if written and direction != "in":
            yield from self._sources_and_entities(written)

    def _room(self) -> int:
        left = {"vertices": MAX_VERTICES - len(self._seen), "edges": MAX_EDGES - self._edges}
        self.bounds.update(bound for bound, room in left.items() if room <= 0)
        return max(min(left.values()), 0)

    def _through_code(self, code: StoredCodeGraph, items: list[Item], direction: Direction) -> Iterator[Link]:
        edges = code.edges(items, direction, self._relations, self._room())
        if code.cut_short:
            self.bounds.add("edges")
        far = self.corpus.items({edge.to for edge in edges})
        for edge in edges:
            if edge.to in far and (step := edge.step(far[edge.to], self._relations)):
                yield _link(first_item(edge.origin), step, first_item(far[edge.to]))._replace(line=edge.line)

    def _supports(self, items: list[Item], direction: Direction) -> Iterator[Link]:
        linked = self._written.provenance([item.id for item in items])
        for item in items:
            for step in provenance_steps(item, linked.get(item.id, ()), direction, self._relations):
                yield _link(item.id, step, step.to)

    def _pointers(self, items: list[Item], direction: Direction) -> Iterator[Link]:
        ways = [
            (item, way)
            for item in items
            for way in exits(item, direction, self._relations, guess=False)
            # A recorded relation is drawn between its two entities, and not again to all that name them.
            if way.kind == "explicit" and way.term[0] != terms.NAME
        ]
        holders = self._holding({way.term for _, way in ways})
        for item, way in ways:
            for far in holders[way.term]:
                if far.id != item.id and (step := way.step(far, self._relations)):
                    yield _link(item.id, step, far.id)
        for item_id, beside in self._written.beside([item.id for item in items], 1).items():
            yield from (_link(item_id, step, step.to) for step in next_steps(dict(beside), direction, self._relations))

    def _sources_and_entities(self, items: list[Item]) -> Iterator[Link]:
        yield from (self._part_of(item) for item in items if item.kind == "fragment")
        yield from self._said(items)
        named = [(item, name) for item in items for name in namings(item)]
        postings = self._written.postings({term for _, name in named for term in terms_of(name.key)})
        unsure = [name for _, name in named if name.role not in WRITTEN and entities.may_link(name, postings)]
        # A note has hundreds of pairs of characters, too many to read the holders of each.
        shared = {name.key: name.label for name in unsure if name.is_characters}
        shared |= entities.labels_of(self._written, {name.key for name in unsure} - shared.keys())
        holders = {name.key: max(len(postings[term].items) for term in terms_of(name.key)) for _, name in named}
        # Rarest names first, but last of all those that no other item has, which lead nowhere.
        for item, name in sorted(named, key=lambda pair: max(holders[pair[1].key] - 1, 0) or MAX_VERTICES):
            if label := name.label if name.role in WRITTEN else shared.get(name.key):
                entity = Named("entity", name.key)
                self.labels.setdefault(entity, label)
                yield Link(item.id, entity, "mentions", "inferred", name.label)

    def _holders(self, named: list[Named], direction: Direction) -> Iterator[Link]:
        marks = [mark for mark, way in ((terms.POINTS_FROM, "in"), (terms.POINTS_AT, "out")) if direction != way]
        ends = {mark + vertex.key for vertex in named if vertex.kind == "entity" for mark in marks}
        for term, holders in self._holding(ends).items():
            yield from (link for item in holders for link in self._recorded(item, term))
        wanted = {
            vertex: terms_of(vertex.key) if vertex.kind == "entity" else (terms.source_term(vertex.key),)
            for vertex in named
            if direction != "out"
        }
        if direction != "out":
            for speaker in sorted(self._speakers.intersection(named)):
                yield from (link for link in self._said(self._spoken(speaker.key, self._room())) if link.end == speaker)
        holding = self._holding({term for of_vertex in wanted.values() for term in of_vertex})
        for vertex, of_vertex in wanted.items():
            for item in {item.id: item for term in of_vertex for item in holding[term]}.values():
                if vertex.kind == "source":
                    if (item.kind, item.source) == ("fragment", vertex.key):
                        yield self._part_of(item)
                elif name := naming(item, vertex.key):
                    yield Link(item.id, vertex, "mentions", "inferred", name.label)

    def _recorded(self, item: Item, term: str) -> list[Link]:
        found = []
        for mention in item.mentions:
            if mention.term == term and mention.relation and mention.other[:1] == terms.NAME:
                subject, _, target = mention.label.partition(f" {mention.relation} ")
                start, end = (Named("entity", names.name_key(label)) for label in (subject, target))
                self.labels.setdefault(start, subject)
                self.labels.setdefault(end, target)
                found.append(Link(start, end, mention.relation, "recorded", item.source))
        return found

    def _spoken(self, name: str, most: int) -> list[Item]:
        """The newest messages whose speaker has every word of the name."""
        words = [terms.SPEAKER + names.key_of([token]) for token in names.tokens(name)[: names.KEY_WORDS]]
        held = [set(each.items.tolist()) for each in self._written.postings(words).values()]
        ids = sorted(set.intersection(*held), reverse=True) if held else []
        return list(self._written.items(ids[:most]).values())

    def _said(self, items: list[Item]) -> Iterator[Link]:
        for item in items:
            if item.speaker and (speaker := Named("entity", names.name_key(item.speaker))) in self._speakers:
                yield Link(item.id, speaker, "said_by", "structural", item.speaker)

    def _speakers_named(self, key: str) -> list[Vertex]:
        """The speaker of this name, or else those who have it as a part of theirs."""
        labels = {item.speaker for item in self._spoken(key, SPEAKERS_SAMPLED) if item.speaker}
        found = {Named("entity", names.name_key(label)): label for label in sorted(labels)}
        speakers = [each for each in found if each.key == key] or list(found)
        self._speakers.update(speakers)
        self.labels = {speaker: found[speaker] for speaker in speakers} | self.labels
        return list(speakers)

    def _part_of(self, item: Item) -> Link:
        source = Named("source", item.source)
        self.labels.setdefault(source, item.title or item.source)
        return Link(item.id, source, "part_of", "structural", f"fragment {item.position + 1}")

    def _holding(self, wanted: Collection[str]) -> dict[str, list[Item]]:
        """The items under each term: those of the rarest terms, if there is no room for all."""
        postings, room = self._written.postings(wanted), self._room()
        ids: dict[str, list[int]] = {}
        for term in sorted(wanted, key=lambda term: (len(postings[term].items), term)):
            ids[term] = postings[term].items[:room].tolist()
            room -= len(ids[term])
            if len(ids[term]) < len(postings[term].items):
                self.bounds.add("vertices")
        read = self._written.items({item for held in ids.values() for item in held})
        return {
            term: sorted((read[i] for i in held if i in read), key=lambda item: (item.source, item.position, item.key))
            for term, held in ids.items()
        }

    def _find(self, name: str, kind: str) -> list[Vertex]:
        if kind == "entity":
            key = names.name_key(name)
            if self._kind == "repository":
                return []
            return list(dict.fromkeys([*self._entity(key), *self._speakers_named(key)]))
        if excerpt := _EXCERPT_ID.fullmatch(name) if kind != "source" else None:
            name = excerpt[1]
        ids = self._select(kind, name=name, limit=MAX_MATCHES + 1)
        if kind == "code" and not ids and self._code:
            ids = self._code.named(names.name_key(name), MAX_MATCHES + 1)
        if len(ids) > MAX_MATCHES:
            self.bounds.add("matches")
        items = [item for item in self.corpus.items(ids[:MAX_MATCHES]).values() if self.holds(item)]
        if kind == "source":
            return [self._part_of(item).end for item in items]
        return list(dict.fromkeys(map(first_item, items)))

    def _entity(self, key: str) -> list[Vertex]:
        """The entity of this name, or else those of which it is a shorter form.

        Whoever asks for `Hope` means a name, so here it is one even if no item shows that.
        """
        entity = Named("entity", key)
        for term, held in self._written.postings([terms.POINTS_FROM + key, terms.POINTS_AT + key]).items():
            for item in self._written.items(held.items[:MAX_MATCHES].tolist()).values():
                self._recorded(item, term)
        sampled = entities.sample(self._written, [key])[key]
        written = [name for item in sampled for name in entities.written_in(item).items()]
        found = [name for name in written if name[0] == key]
        if entity in self.labels and not found:
            return [entity]
        found = found or [name for name in written if key in names.shortenings(name[0])]
        found = found or [(key, name.label) for item in sampled if (name := naming(item, key))]
        for other, label in found:
            self.labels.setdefault(Named("entity", other), label)
        return list(dict.fromkeys(Named("entity", other) for other, _ in found))

    def _select(self, query: str, **params: object) -> list[int]:
        predicate = eligibility_predicate(self.corpus.reader, self.corpus.plan.view)
        rows = self.corpus.reader.rows(
            SQL[query].format(eligible=predicate.sql), predicate.params | params, replan=True
        )
        return [row[0] for row in rows]


def _link(near: int, step: Step, far: int) -> Link:
    start, end = (near, far) if step.direction == "out" else (far, near)
    return Link(start, end, step.relation, step.family, step.evidence)
