"""The questions that the weights are fitted on: those of the data sets, and others that are made from them.

The sets are large brains with answerable questions. Users also have tiny brains, ask what a brain cannot answer, and
change the subject, so some of each set's questions are asked again in those ways.
"""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from bench.quality.data import DataSet, Query
from bench.quality.memory import run_channels
from recallq.wire.recall import CHANNELS
from recallq_shared.lazy import lazy
from recallq_shared.text import questions
from recallq_shared.text.last_turns import LastTurns, last_turns
from recallq_workers.ranking.findings import Found, Question

FOLDS = 5
SMALL_BRAINS = (1, 1, 3, 10, 30, 100)
DERIVED = 20
"""How many questions of each set are asked again in each way."""
NEAR_MISSES = 0.25
"""The share of each set's questions that are asked again without their evidence: one in five is then a near miss."""


@dataclass(eq=False)
class Case:
    query: Query
    data: DataSet
    weight: float
    channels: Sequence[str] = CHANNELS
    changes_subject: bool = False
    reranked: dict[int, float] | None = None

    @property
    def fold(self) -> int:
        """A question and all that are made from it are held out together."""
        return zlib.crc32(self.query.text.encode()) % FOLDS

    @lazy
    def question(self) -> Question:
        return self.query.question(self.data.k, self.channels)

    @lazy
    def matches(self) -> Found:
        """What the lexical and semantic channels find, which no fitted weight changes."""
        without_graph = self.query.question(self.data.k, [name for name in self.channels if name != "graph"])
        return run_channels(self.query.corpus, without_graph, self.query.vector)


def as_given(sets: Sequence[DataSet]) -> list[Case]:
    """A set weighs by the fourth root of its size, so that none drowns the others."""
    mean = sum(len(data.queries) ** 0.75 for data in sets) / max(len(sets), 1)
    return [Case(query, data, mean / len(data.queries) ** 0.75) for data in sets for query in data.queries]


def with_other_histories(cases: Sequence[Case]) -> Iterator[Case]:
    """Follow-ups without their history, and questions that stand alone after talk of something else in their brain."""
    chance = random.Random(1)
    yield from (_asked(case, history=LastTurns()) for case in cases if any(case.query.history))
    for own in _by_set([case for case in cases if case.query.relevant]):
        alone = [case for case in own if not questions.refers_back(case.query.text) and len(case.query.text) > 30]
        has_histories = any(any(case.query.history) for case in own)
        for case in _sample(chance, alone, DERIVED * 3 if has_histories else DERIVED // 2):
            other = chance.choice([each for each in own if each.query.corpus is case.query.corpus]).query
            if other is not case.query and (evidence := _evidence(other).nonzero()[0].tolist()):
                reply = other.corpus.all_items[evidence[0]].text
                said = last_turns([("user", other.text), ("assistant", reply)], "")
                history = other.history if any(other.history) else said
                yield replace(_asked(case, history=history), changes_subject=True)


def in_mixed_brains(cases: Sequence[Case]) -> Iterator[Case]:
    """For each set of documents, one brain is joined to one of chats, and some questions about each are asked there.

    These are only measured. Fitting on them would favour messages, and cost a user's notes more than it gained.
    """
    chance = random.Random(5)
    by_set = _by_set([case for case in cases if case.query.relevant])
    talks = [own for own in by_set if own[0].data.is_talk]
    for talk, documents in zip(cycle(talks), [own for own in by_set if not own[0].data.is_talk], strict=False):
        parts = chance.choice(documents).query.corpus, chance.choice(talk).query.corpus
        both = parts[0].joined(parts[1])
        for own, part in zip((documents, talk), parts, strict=True):
            for case in _sample(chance, [case for case in own if case.query.corpus is part], DERIVED):
                yield _asked(case, corpus=both)


def near_misses(cases: Sequence[Case]) -> Iterator[Case]:
    """Some of one set's questions, asked of a brain that has lost the evidence and keeps the rest on its subject."""
    answerable = [case for case in cases if case.query.relevant]
    for case in _sample(random.Random(4), answerable, round(len(answerable) * NEAR_MISSES)):
        corpus = case.query.corpus
        kept = ~_evidence(case.query)
        # What stands next to the evidence often repeats it.
        for around in corpus.beside((~kept).nonzero()[0].tolist(), 2).values():
            kept[list(around.values())] = False
        yield _asked(case, corpus=corpus.only(kept), relevant=frozenset(), spans=())


def with_and_without_answers(cases: Sequence[Case]) -> Iterator[Case]:
    """Near misses, questions from other sets, and questions with and without an answer in tiny brains."""
    chance = random.Random(2)
    answerable = [case for case in cases if case.query.relevant]
    for own in _by_set(answerable):
        yield from near_misses(own)
        strangers = [
            case for case in answerable if case.data.family != own[0].data.family and not any(case.query.history)
        ]
        for case in _sample(chance, strangers, DERIVED):
            elsewhere = _asked(case, corpus=chance.choice(own).query.corpus, relevant=frozenset(), spans=())
            yield replace(elsewhere, data=own[0].data, weight=1.0)
        for number, case in enumerate(_sample(chance, own, DERIVED * 3)):
            yield _in_a_small_brain(chance, case, answerable=number % 3 > 0)


def _in_a_small_brain(chance: random.Random, case: Case, *, answerable: bool) -> Case:
    corpus, evidence = case.query.corpus, _evidence(case.query)
    kept = evidence & answerable
    others = (~evidence).nonzero()[0].tolist()
    kept[_sample(chance, others, max(chance.choice(SMALL_BRAINS) - int(kept.sum()), 0))] = True
    labels = {} if answerable else {"relevant": frozenset(), "spans": ()}
    return replace(_asked(case, corpus=corpus.only(kept), **labels), weight=1.0)


def _evidence(query: Query) -> np.ndarray:
    items = query.corpus.all_items
    return np.array(
        [(item.message_id or item.source) in query.relevant and bool(query.evidence_in(item)) for item in items]
    )


def _asked(case: Case, **changes: object) -> Case:
    return Case(replace(case.query, **changes), case.data, case.weight)


def _by_set(cases: Sequence[Case]) -> list[list[Case]]:
    names = dict.fromkeys(case.data.name for case in cases)
    return [[case for case in cases if case.data.name == name] for name in names]


def _sample(chance: random.Random, among: Sequence, count: int) -> list:
    return chance.sample(among, min(count, len(among)))
