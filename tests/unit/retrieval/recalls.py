"""Small brains in memory, and recalls over them."""

from datetime import UTC, datetime
from functools import cache

import numpy as np

from bench.quality.memory import MemoryCorpus, run_channels
from recallq.wire.sources import Source
from recallq_workers.embedding.local import LocalModel
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion.fuse import fuse
from recallq_workers.ranking.matching import Matching

NOW = datetime(2026, 9, 16, tzinfo=UTC)
CHORES = [
    "Towels are washed weekly.",
    "Soup is served at noon.",
    "Parking costs nothing.",
    "Umbrellas hang by the door.",
]


@cache
def _model():
    return LocalModel()


@cache
def _vector(text):
    return _model().embed_query(text)


def embed(texts):
    return np.array([_vector(text) for text in texts])


def brain(texts=(), *more, hidden=(), embed=None, chores=True):
    named = {**{f"chore{n}": text for n, text in enumerate(CHORES) if chores}, **dict(texts)}
    sources = [{"id": name, "text": text} for name, text in named.items()]
    return MemoryCorpus(map(Source.model_validate, [*sources, *more]), embed, hidden)


def chat(name, day, *turns):
    messages = [{"id": f"{name}{n}", "speaker": speaker, "text": text} for n, (speaker, text) in enumerate(turns)]
    return {"id": name, "occurred_at": f"{day}T10:00:00Z", "messages": messages}


class Recall:
    def __init__(self, corpus, text, limit=10, channels=("exact", "lexical", "graph"), vector=None, **options):
        self.question = Question(text, "english", NOW, limit, frozenset(channels), **options)
        self.found = run_channels(corpus, self.question, vector)
        self.ranking = fuse(corpus, self.question, self.found, Matching(corpus, self.question, self.found))
        kept = [candidate for candidate in self.ranking.candidates if not candidate.dropped][:limit]
        self.items = [candidate.item for candidate in kept]
        self.cited = [item.message_id or item.source for item in self.items]
        self.paths = {
            name: [(step.relation, step.direction, step.evidence) for step in candidate.discovery.path]
            for name, candidate in zip(self.cited, kept, strict=True)
            if candidate.discovery
        }
