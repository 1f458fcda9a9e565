"""Ranking a data set's questions in memory with the present weights, and scoring the result."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np

from bench.quality import baseline
from bench.quality.data import DataSet, Query
from bench.quality.memory import run_channels
from recallq.wire.recall import CHANNELS
from recallq_workers.ranking import weights
from recallq_workers.ranking.findings import Ranking
from recallq_workers.ranking.fusion.fuse import fuse
from recallq_workers.ranking.matching import Matching


@dataclass(frozen=True)
class Setting:
    channels: Sequence[str] = CHANNELS
    hops: int = 2
    changed: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Other weights, by the name of their table."""


def _without(channel: str) -> Setting:
    return Setting([each for each in CHANNELS if each != channel])


ABLATIONS = {
    "lexical alone": Setting(["lexical"]),
    "semantic alone": Setting(["semantic"]),
    "no exact": _without("exact"),
    "no semantic": _without("semantic"),
    "no graph": _without("graph"),
    "one hop": Setting(hops=1),
    "no roles": Setting(changed={"RELEVANCE": {"assistant": 0, "only_asks": 0, "speaker": 0}}),
    "no dates": Setting(changed={"RELEVANCE": {"date": 0, "tells_of_date": 0}}),
    "no neighbours": Setting(changed={"RELEVANCE": {"passage": 0, "completes": 0}, "EXCHANGE": {"bias": -np.inf}}),
    "no later statements": Setting(changed={"LATER": {"bias": -np.inf}}),
}


def rank(query: Query, k: int, setting: Setting = Setting()) -> Ranking:
    question = query.question(k, setting.channels, hops=setting.hops)
    found = run_channels(query.corpus, question, query.vector)
    return fuse(query.corpus, question, found, Matching(query.corpus, question, found))


def recall_at(query: Query, ranking: Ranking, k: int) -> float:
    return query.recall([candidate.item for candidate in ranking.candidates if not candidate.dropped][:k])


def figures(data: DataSet) -> Iterator[tuple[str, list[float]]]:
    ranked = [(query, rank(query, data.k)) for query in data.queries]
    answerable = [(query, ranking) for query, ranking in ranked if query.relevant]
    yield "recall", [recall_at(query, ranking, data.k) for query, ranking in answerable]
    yield "baseline", [baseline.recall(query, data.k) for query, _ in answerable]
    yield "abstains wrongly", [not ranking.supported for _, ranking in answerable]
    yield "abstains rightly", [not ranking.supported for query, ranking in ranked if not query.relevant]


def ablations(data: DataSet) -> Iterator[tuple[str, list[float]]]:
    answerable = [query for query in data.queries if query.relevant]
    for name, setting in ABLATIONS.items():
        with ExitStack() as patches:
            for table, numbers in setting.changed.items():
                patches.enter_context(patch.dict(getattr(weights, table), numbers))
            yield name, [recall_at(query, rank(query, data.k, setting), data.k) for query in answerable]
