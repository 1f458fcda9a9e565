"""Labelled data sets, loaded into memory, and their embeddings, kept on disk between runs."""

import gzip
import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.quality.memory import MemoryCorpus
from recallq.wire.sources import Source
from recallq_workers.embedding.local import LocalModel
from recallq_workers.ranking.corpus import Vector


class Embeddings:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(file)
        self._database.execute("CREATE TABLE IF NOT EXISTS vectors (hash BLOB PRIMARY KEY, vector BLOB)")

    @cached_property
    def _model(self) -> LocalModel:
        return LocalModel()

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._database:
            return np.array([self._embed(text) for text in texts])

    def _embed(self, text: str) -> Vector:
        digest = hashlib.sha256(text.lower().encode()).digest()  # The default model ignores case.
        if row := self._database.execute("SELECT vector FROM vectors WHERE hash = ?", (digest,)).fetchone():
            return np.frombuffer(row[0], np.float32)
        vector = self._model.embed_query(text)
        self._database.execute("INSERT INTO vectors VALUES (?, ?)", (digest, vector.tobytes()))
        return vector


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vector
    corpus: MemoryCorpus
    relevant: frozenset[str]
    category: str
    held_out: bool
    """Every second question takes no part in fitting the weights."""


@dataclass(frozen=True)
class DataSet:
    name: str
    queries: list[Query]
    k: int


def load(folder: Path, embed: Embeddings, *, lower_case: bool = False) -> DataSet:
    """With `lower_case`, every title, text and question loses its capitals."""
    brains: defaultdict[str, list[Source]] = defaultdict(list)
    with gzip.open(folder / "sources.jsonl.gz", "rt", encoding="utf-8") as lines:
        for fields in map(json.loads, lines):
            brains[fields.pop("brain")].append(Source.model_validate(_lowered(fields) if lower_case else fields))
    corpora = {brain: MemoryCorpus(sources, embed) for brain, sources in brains.items()}
    queries = [
        Query(
            text=fields["query"].lower() if lower_case else fields["query"],
            vector=embed([fields["query"]])[0],
            corpus=corpora[fields["brain"]],
            relevant=frozenset(fields["relevant"]),
            category=fields["category"],
            held_out=number % 2 == 1,
        )
        for number, fields in enumerate(_records(folder / "queries.jsonl"))
    ]
    conversational = any(source.messages for sources in brains.values() for source in sources)
    return DataSet(folder.name, queries, 10 if conversational else 5)


def _records(file: Path) -> Iterator[Any]:
    with file.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _lowered(fields: dict[str, Any]) -> dict[str, Any]:
    lowered = {name: value.lower() if name in ("title", "text") else value for name, value in fields.items()}
    return lowered | ({"messages": list(map(_lowered, fields["messages"]))} if "messages" in fields else {})
