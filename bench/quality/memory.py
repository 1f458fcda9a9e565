"""A brain held in memory, behind the same `Corpus` protocol as PostgreSQL, and a recall over it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from recallq.wire.sources import Message, Source
from recallq_workers.ingest.cutting import cut
from recallq_workers.ingest.describe import describe, place_relations
from recallq_workers.ingest.passages import Description, Passage
from recallq_workers.ranking.channels import knowledge, lexical, semantic
from recallq_workers.ranking.corpus import NO_POSTINGS, Item, Postings, Vector
from recallq_workers.ranking.findings import Found, Question

Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class MemoryCorpus:
    def __init__(self, sources: Iterable[Source], embed: Embed | None = None, hidden: Collection[str] = ()) -> None:
        """The sources whose IDs are in `hidden` are stored, and not eligible."""
        described = [pair for source in sources for pair in _items(source)]
        self._items = [item(number) for number, (item, _) in enumerate(described)]
        self._hidden = {item.id for item in self._items if item.source in hidden}
        self._places = {(item.source, item.position): item.id for item in self._items}
        self._lengths = np.array([description.length for _, description in described], np.uint16)
        holders: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for item in self._items:
            for term, count in item.terms.items() if item.id not in self._hidden else ():
                holders[term][item.id] = count
        self._postings = {
            term: Postings(len(held), np.fromiter(held, np.int32), np.fromiter(held.values(), np.uint8))
            for term, held in holders.items()
        }
        self._vectors = (
            embed([description.embedded_text for _, description in described]) if embed else np.empty((0, 0))
        )
        self.size = len(self._items)
        self.mean_length = float(self._lengths.mean()) if self.size else 0.0

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        return self._lengths[ids]

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return {term: self._postings.get(term, NO_POSTINGS) for term in terms}

    def eligible(self, ids: Collection[int]) -> set[int]:
        return set(ids) - self._hidden

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        return {item: self._items[item] for item in ids if item not in self._hidden}

    def nearest(self, vector: Vector, limit: int) -> list[tuple[int, float]]:
        cosines = self._vectors @ vector
        best = np.argsort(-cosines)[: limit + len(self._hidden)].tolist()
        return [(item, float(cosines[item])) for item in best if item not in self._hidden][:limit]

    def vectors(self, ids: Collection[int]) -> Mapping[int, Vector]:
        return {item: self._vectors[item] for item in ids} if len(self._vectors) else {}

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        return {
            item.id: {
                offset: self._places[place]
                for offset in range(-reach, reach + 1)
                if offset and (place := (item.source, item.position + offset)) in self._places
            }
            for item in self.items(ids).values()
        }

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return {}


def _items(source: Source) -> Iterator[tuple[Callable[[int], Item], Description]]:
    name = source.id or ""
    parts = [
        (message, each)
        for message in source.messages or [Message(text=source.text)]
        for each in cut(message.text or "", front_matter=source.messages is None)
    ]
    recorded = [(relation.subject, relation.relation, relation.object) for relation in source.relations]
    placed = place_relations([each.text for _, each in parts], recorded)
    for position, (message, each) in enumerate(parts):
        passage = Passage(
            text=each.text,
            source=name,
            position=position,
            title=source.title,
            heading=each.heading,
            speaker=message.speaker,
            occurred_at=message.occurred_at or source.occurred_at,
            in_conversation=source.messages is not None,
            aliases=tuple(source.aliases),
            labels=each.labels,
            relations=placed[position],
        )
        description = describe(passage, "english")
        yield _numbered(passage, description, message.id, source.origin or name), description


def _numbered(passage: Passage, description: Description, message: str | None, origin: str) -> Callable[[int], Item]:
    return lambda number: Item(
        id=number,
        key=hashlib.sha256(f"{passage.source} {passage.position}".encode()).hexdigest()[:12],
        kind="fragment",
        source=passage.source,
        position=passage.position,
        text=passage.text,
        title=passage.title,
        heading=passage.heading,
        message_id=message,
        speaker=passage.speaker,
        occurred_at=passage.occurred_at,
        lineage=(origin,),
        terms=description.terms,
        mentions=description.mentions,
    )


def run_channels(corpus: MemoryCorpus, question: Question, vector: Vector | None = None) -> Found:
    found = Found()
    if question.channels & {"exact", "lexical"}:
        found.lexical = lexical.search(corpus, question)
    if "semantic" in question.channels and vector is not None:
        found.semantic = semantic.search(corpus, question, vector)
    if "graph" in question.channels:
        found.graph = knowledge.discover(corpus, question, found)
    return found
