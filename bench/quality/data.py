"""Labelled data sets, loaded into memory. Their embeddings and their indexes are kept on disk between runs."""

import gzip
import hashlib
import inspect
import json
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.quality import memory
from bench.quality.memory import Embed, MemoryCorpus
from recallq.wire.recall import CHANNELS
from recallq.wire.sources import Message, Source
from recallq_shared.lazy import lazy
from recallq_shared.models import ENGLISH, Local
from recallq_shared.sources.roles import role_of
from recallq_shared.text import (
    acronyms,
    date_forms,
    dates,
    english,
    frequencies,
    links,
    markdown,
    messages,
    names,
    periods,
    relative_dates,
    sentences,
    stemming,
    words,
)
from recallq_shared.text.last_turns import NO_TURNS, LastTurns, last_turns
from recallq_workers.embedding.local import LocalModel
from recallq_workers.ingest import cutting, describe
from recallq_workers.jobs.languages import SAMPLE_CHARS, SAMPLE_ITEMS, language_for, language_shares
from recallq_workers.ranking import corpus, terms
from recallq_workers.ranking.channels.semantic import texts_to_embed
from recallq_workers.ranking.corpus import Item, Vector
from recallq_workers.ranking.findings import Question

CACHE = Path.home() / ".cache/recallq"
NOW = datetime(2026, 9, 16, 12, tzinfo=UTC)
"""The reference time of a question that gives none."""
TALK_K, DOCUMENT_K = 10, 5
_INDEXING = (
    memory,
    cutting,
    describe,
    terms,
    corpus,
    acronyms,
    date_forms,
    dates,
    frequencies,
    english,
    links,
    markdown,
    names,
    periods,
    messages,
    relative_dates,
    sentences,
    stemming,
    words,
)


class Embeddings:
    def __init__(self, file: Path = CACHE / "bench-vectors.db", model: Local = ENGLISH) -> None:
        self.model = model
        file.parent.mkdir(parents=True, exist_ok=True)
        self.folder = file.parent
        self._database = sqlite3.connect(file, timeout=60, isolation_level=None)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)"
        )

    @lazy
    def _model(self) -> LocalModel:
        return LocalModel.listed_as(self.model)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([self._embed(text) for text in texts])

    def _embed(self, text: str) -> Vector:
        # The English model ignores case.
        digest = hashlib.sha256(
            (text.lower() if self.model is ENGLISH else f"{self.model.name}\n{text}").encode()
        ).digest()
        if row := self._database.execute("SELECT vector FROM vectors WHERE hash = ?", (digest,)).fetchone():
            return np.frombuffer(row[0], np.float32)
        vector = self._model.embed_query(text)
        self._database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (digest, vector.tobytes()))
        return vector


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    corpus: MemoryCorpus
    embed: Embed
    relevant: frozenset[str]
    """The IDs of the sources or messages that hold its evidence. Empty if the brain has no answer."""
    category: str = ""
    spans: tuple[tuple[str, int, int], ...] = ()
    """The evidence's source and bytes, where the set marks them. They are then what is counted."""
    history: LastTurns = NO_TURNS
    now: datetime = NOW
    floor: float = 0.2
    english_only: bool = True
    stale: frozenset[str] = frozenset()
    """The IDs of the messages that its evidence replaces."""

    def question(self, limit: int, channels: Sequence[str] = CHANNELS, **options: Any) -> Question:
        asked, answered = self.history
        options |= {"asked_before": asked, "answered_before": answered, "min_similarity": self.floor}
        options |= {"model_floor": self.floor, "english_only": self.english_only}
        return Question(self.text, self.corpus.language, self.now, limit, frozenset(channels), **options)

    @lazy
    def vector(self) -> NDArray[np.float32]:
        """A row for each text that the semantic channel embeds."""
        return self.embed(texts_to_embed(self.question(1)))

    @lazy
    def _evidence(self) -> frozenset[object]:
        return frozenset((source, at) for source, start, end in self.spans for at in range(start, end)) or self.relevant

    def evidence_in(self, item: Item) -> frozenset[object]:
        """The parts of the evidence that the item holds: bytes if there are spans, and otherwise its ID."""
        if not self.spans:
            return self.relevant & {item.message_id or item.source}
        start, end = self.corpus.spans[item.id]
        overlaps = (range(max(start, a), min(end, b)) for source, a, b in self.spans if source == item.source)
        return frozenset((item.source, at) for overlap in overlaps for at in overlap)

    def share(self, found: frozenset[object]) -> float:
        return len(found) / len(self._evidence)

    def recall(self, items: Sequence[Item]) -> float:
        return self.share(frozenset().union(*map(self.evidence_in, items)))


@dataclass(frozen=True, eq=False)
class DataSet:
    name: str
    queries: list[Query]
    k: int
    """How many items are scored: 10 messages, or 5 fragments of documents."""

    @property
    def is_talk(self) -> bool:
        return self.k == TALK_K

    @property
    def family(self) -> str:
        """`2wiki-untitled` is made from `2wiki`, so the two are left out of a fit together."""
        return self.name.partition("-")[0]


def load(folder: Path, embed: Embeddings, *, lower_case: bool = False) -> DataSet:
    """With `lower_case`, every title, text and question loses its capitals."""
    corpora = _indexed(folder / "sources.jsonl.gz", embed, lower_case=lower_case)
    queries = [
        Query(
            text=fields["query"].lower() if lower_case else fields["query"],
            corpus=corpora[fields["brain"]],
            embed=embed,
            relevant=frozenset(fields["relevant"]),
            category=fields["category"],
            spans=tuple((span["source"], *span["bytes"]) for span in fields.get("spans", ())),
            history=last_turns(_turns(fields.get("history", ())), fields["query"]),
            now=datetime.fromisoformat(fields.get("options", {}).get("reference_time", NOW.isoformat())),
            floor=embed.model.min_similarity,
            english_only=embed.model.english_only,
            stale=frozenset(fields.get("stale", ())),
        )
        for fields in records(folder)
    ]
    is_talk = any(item.message_id for each in corpora.values() for item in each.all_items[:1])
    return DataSet(folder.name, queries, TALK_K if is_talk else DOCUMENT_K)


def _indexed(file: Path, embed: Embeddings, *, lower_case: bool) -> Mapping[str, MemoryCorpus]:
    """The brains in the file. They are indexed again only when it has changed, or the code that indexes it."""
    code = [Path(inspect.getfile(module)) for module in _INDEXING]
    digest = hashlib.sha256(
        b"".join(path.read_bytes() for path in (file, *code)) + embed.model.name.encode()
    ).hexdigest()[:16]
    kept = embed.folder / f"bench-index-{file.parent.name}{'-lowered' * lower_case}-{digest}.pickle"
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    brains = sources_by_brain(file.parent, lower_case=lower_case)
    corpora = {brain: MemoryCorpus(sources, embed, language=_language(sources)) for brain, sources in brains.items()}
    kept.with_suffix(".part").write_bytes(pickle.dumps(corpora))
    kept.with_suffix(".part").replace(kept)
    return corpora


def _language(sources: Sequence[Source]) -> str:
    """As the service would find it."""
    texts = [each.text or "" for source in sources for each in source.messages or [source]]
    return language_for(language_shares([text[:SAMPLE_CHARS] for text in texts[:: len(texts) // SAMPLE_ITEMS + 1]]))


def _turns(said: Sequence[Any]) -> list[tuple[str | None, str]]:
    return [(role_of(each.speaker, each.role), each.text or "") for each in map(Message.model_validate, said)]


def records(folder: Path) -> Iterator[Any]:
    """The set's questions, as they are written."""
    with (folder / "queries.jsonl").open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def sources_by_brain(folder: Path, *, lower_case: bool = False) -> dict[str, list[Source]]:
    brains: defaultdict[str, list[Source]] = defaultdict(list)
    with gzip.open(folder / "sources.jsonl.gz", "rt", encoding="utf-8") as lines:
        for fields in map(json.loads, lines):
            brains[fields.pop("brain")].append(Source.model_validate(_lowered(fields) if lower_case else fields))
    return brains


def _lowered(fields: dict[str, Any]) -> dict[str, Any]:
    lowered = {name: value.lower() if name in ("title", "text") else value for name, value in fields.items()}
    return lowered | ({"messages": list(map(_lowered, fields["messages"]))} if "messages" in fields else {})
