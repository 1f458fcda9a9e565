"""A brain held in memory, behind the same `Corpus` protocol as PostgreSQL, and a recall over it."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from recallq.wire.sources import Message, Source
from recallq_shared.sources.roles import role_of
from recallq_workers.ingest.cutting import cut
from recallq_workers.ingest.describe import describe, place_relations
from recallq_workers.ingest.passages import Description, Passage
from recallq_workers.ranking.channels import knowledge, lexical, semantic
from recallq_workers.ranking.corpus import NO_POSTINGS, Item, Postings, Vector
from recallq_workers.ranking.findings import Found, Question
from recallq_workers.ranking.matching import Matching

Embed = Callable[[Sequence[str]], NDArray[np.float32]]


class MemoryCorpus:
    def __init__(
        self,
        sources: Iterable[Source],
        embed: Embed | None = None,
        hidden: Collection[str] = (),
        language: str = "english",
    ) -> None:
        """The sources whose IDs are in `hidden` are stored, and not eligible."""
        self.language = language
        described = [each for source in sources for each in _items(source, language)]
        texts = [description.embedded_text for _, description, _ in described]
        self._index(
            [item(number) for number, (item, _, _) in enumerate(described)],
            [span for _, _, span in described],
            np.array([description.length for _, description, _ in described], np.uint16),
            embed(texts) if embed and texts else np.empty((0, 0), np.float32),
        )
        self._show(np.array([item.source not in hidden for item in self.all_items], np.bool_))

    def _index(
        self, items: list[Item], spans: list[tuple[int, int]], lengths: NDArray[np.uint16], vectors: NDArray[np.float32]
    ) -> None:
        self.all_items, self._lengths, self._vectors = items, lengths, vectors
        self.spans = spans
        """Each item's bytes in its source or message."""
        self._places = {(item.source, item.position): item.id for item in items}
        holders: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for item in items:
            for term, count in item.terms.items():
                holders[term].append((item.id, count))
        # One array for all terms, so that a corpus is quick to save and load.
        entries = np.array([entry for held in holders.values() for entry in held], np.int32).reshape(-1, 2)
        self._holders, self._counts = entries[:, 0].copy(), entries[:, 1].astype(np.uint8)
        self._ranges = dict(zip(holders, pairwise([0, *accumulate(map(len, holders.values()))]), strict=True))

    def joined(self, other: "MemoryCorpus") -> "MemoryCorpus":
        """One brain with all the items of both."""
        both, added = copy.copy(self), [replace(item, id=len(self.all_items) + item.id) for item in other.all_items]
        lengths, vectors = np.append(self._lengths, other._lengths), np.vstack((self._vectors, other._vectors))
        both._index([*self.all_items, *added], [*self.spans, *other.spans], lengths, vectors)
        both._show(np.ones(len(lengths), np.bool_))
        return both

    def only(self, kept: NDArray[np.bool_]) -> "MemoryCorpus":
        """A brain that holds only those of the items that are marked."""
        part = copy.copy(self)
        part._show(kept)
        return part

    def _show(self, visible: NDArray[np.bool_]) -> None:
        self._visible, self.size = visible, int(visible.sum())
        self.mean_length = float(self._lengths[visible].mean()) if self.size else 0.0

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        return self._lengths[ids]

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return {term: self._postings(*self._ranges[term]) if term in self._ranges else NO_POSTINGS for term in terms}

    def _postings(self, start: int, end: int) -> Postings:
        items, counts = self._holders[start:end], self._counts[start:end]
        if self.size < len(self.all_items):
            items, counts = items[self._visible[items]], counts[self._visible[items]]
        return Postings(len(items), items, counts)

    def indexed(self, terms: Collection[str]) -> set[str]:
        return {term for term in terms if term in self._ranges}

    def eligible(self, ids: Collection[int]) -> set[int]:
        return {item for item in ids if self._visible[item]}

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        return {item: self.all_items[item] for item in ids if self._visible[item]}

    def nearest(self, vector: Vector, limit: int, without: Collection[int] = ()) -> list[tuple[int, float]]:
        ids = self._visible.nonzero()[0]
        ids = ids[~np.isin(ids, without)] if len(without) else ids
        cosines = self.cosines(vector)[ids] if len(ids) else np.empty(0)
        best = np.argpartition(-cosines, limit)[:limit] if len(ids) > limit else np.arange(len(ids))
        best = best[np.argsort(-cosines[best], kind="stable")]
        return list(zip(ids[best].tolist(), cosines[best].tolist(), strict=True))

    def cosines(self, vector: Vector) -> Vector:
        """With every item, eligible or not."""
        return self._vectors @ vector

    def vectors(self, ids: Collection[int]) -> Mapping[int, Vector]:
        return {item: self._vectors[item] for item in ids} if len(self._vectors) else {}

    def similarities(self, ids: NDArray[np.int32], vector: Vector) -> Mapping[int, float]:
        if not len(self._vectors):
            return {}
        return dict(zip(ids.tolist(), np.vecdot(self._vectors[ids], vector).tolist(), strict=True))

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        return {
            item.id: {
                offset: other
                for offset in range(-reach, reach + 1)
                if offset and (other := self._places.get((item.source, item.position + offset))) is not None
                if self._visible[other]
            }
            for item in self.items(ids).values()
        }

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return {}


def _items(source: Source, language: str) -> Iterator[tuple[Callable[[int], Item], Description, tuple[int, int]]]:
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
            role=role_of(message.speaker, message.role),
            in_conversation=source.messages is not None,
            aliases=tuple(source.aliases),
            labels=each.labels,
            relations=placed[position],
        )
        description = describe(passage, language)
        yield _numbered(passage, description, message.id, source.origin or name), description, each.bytes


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
        role=passage.role,
    )


def run_channels(corpus: MemoryCorpus, question: Question, vector: Vector | None = None) -> Found:
    """`vector` is the question's embedding, or a row for each of `semantic.texts_to_embed`."""
    found = Found()
    if question.channels & {"exact", "lexical"}:
        found.lexical = lexical.search(corpus, question)
    if "semantic" in question.channels and vector is not None:
        found.semantic = semantic.search(corpus, question, list(np.atleast_2d(vector)))
    if "graph" in question.channels:
        found.graph = knowledge.discover(corpus, question, Matching(corpus, question, found))
    return found
