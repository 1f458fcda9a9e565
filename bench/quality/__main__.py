"""Measure ranking in memory, with each signal taken away in turn: `python -m bench.quality FOLDER...`."""

import argparse
import statistics
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from bench.quality import workplace
from bench.quality.data import DataSet, Embeddings, Query, load
from bench.quality.memory import run_channels
from recallq.wire.recall import CHANNELS
from recallq_workers.ranking import weights
from recallq_workers.ranking.findings import Question, Ranking
from recallq_workers.ranking.fusion.fuse import fuse


@dataclass(frozen=True)
class Setting:
    channels: frozenset[str] = frozenset(CHANNELS)
    hops: int = 2
    zeroed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Weights to set to 0, by the name of their table."""


CHANNEL_SETTINGS = {
    "lexical alone": Setting(frozenset({"lexical"})),
    "semantic alone": Setting(frozenset({"semantic"})),
    "no graph": Setting(frozenset(CHANNELS) - {"graph"}),
    "no semantic": Setting(frozenset(CHANNELS) - {"semantic"}),
}
DOCUMENT_SETTINGS = {
    "no exact": Setting(frozenset(CHANNELS) - {"exact"}),
    "one hop": Setting(hops=1),
    "no `lacking`": Setting(zeroed={"LINK": ("lacking", "covered", "unfinished")}),
    "no hub damping": Setting(zeroed={"LINK": ("crowd", "fame")}),
    "no cues": Setting(zeroed={"LINK": ("cue", "surroundings", "late")}),
    "no novelty": Setting(zeroed={"FUSION": ("novelty", "newly_named")}),
    "no phrases, title, coverage": Setting(zeroed={"FUSION": ("phrases", "title"), "MATCH": ("coverage",)}),
}
MESSAGE_SETTINGS = {
    "no speaker": Setting(zeroed={"MATCH": ("speaker",), "CONTEXT": ("personal",)}),
    "no dates": Setting(zeroed={"MATCH": ("date",), "CONTEXT": ("tells_when",)}),
    "no nearby messages": Setting(zeroed={"CONTEXT": ("reply", "answer", "lead_in", "nearby", "completes")}),
    "no whole conversation": Setting(zeroed={"CONTEXT": ("conversation",)}),
    "no message shape": Setting(zeroed={"CONTEXT": ("substance", "asks", "opening")}),
}


def question_for(query: Query, k: int, setting: Setting) -> Question:
    now = workplace.NOW
    return Question(query.text, "english", now, k, setting.channels, min_similarity=0.2, hops=setting.hops)


def rank(query: Query, k: int, setting: Setting) -> Ranking:
    question = question_for(query, k, setting)
    return fuse(query.corpus, question, run_channels(query.corpus, question, query.vector))


def recall_at(query: Query, ranking: Ranking, k: int) -> float:
    top = [candidate.item for candidate in ranking.candidates if not candidate.dropped][:k]
    return len({item.message_id or item.source for item in top} & query.relevant) / len(query.relevant)


def _zeroing(setting: Setting) -> AbstractContextManager[object]:
    stack = ExitStack()
    for table, names in setting.zeroed.items():
        stack.enter_context(patch.dict(getattr(weights, table), dict.fromkeys(names, 0.0)))
    return stack


def figures(data: DataSet) -> Iterator[tuple[str, list[float]]]:
    ranked = [(query, rank(query, data.k, Setting())) for query in data.queries]
    answerable = [(query, ranking) for query, ranking in ranked if query.relevant]
    yield "all questions", [recall_at(query, ranking, data.k) for query, ranking in answerable]
    yield "held-out half", [recall_at(query, ranking, data.k) for query, ranking in answerable if query.held_out]
    yield "abstains wrongly", [not ranking.supported for _, ranking in answerable]
    yield "abstains rightly", [not ranking.supported for query, ranking in ranked if not query.relevant]


def ablations(data: DataSet) -> Iterator[tuple[str, list[float]]]:
    answerable = [query for query in data.queries if query.relevant]
    for name, setting in (CHANNEL_SETTINGS | (MESSAGE_SETTINGS if data.k == 10 else DOCUMENT_SETTINGS)).items():
        with _zeroing(setting):
            yield name, [recall_at(query, rank(query, data.k, setting), data.k) for query in answerable]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="data sets; the built-in workplace sample if none")
    parser.add_argument("--ablate", action="store_true", help="also take each signal away in turn")
    parser.add_argument("--lower-case", action="store_true", help="remove every capital from sources and questions")
    parser.add_argument("--vectors", type=Path, default=Path.home() / ".cache/recallq/bench-vectors.db")
    arguments = parser.parse_args()
    embed = Embeddings(arguments.vectors)
    for folder in arguments.folders or [None]:
        data = load(folder, embed, lower_case=arguments.lower_case) if folder else workplace.data_set(embed)
        for measure in (figures, ablations) if arguments.ablate else (figures,):
            for name, values in measure(data):
                if values:
                    print(f"{data.name:16} {name:28} {statistics.fmean(values):.3f}", flush=True)


if __name__ == "__main__":
    main()
