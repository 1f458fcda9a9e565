"""The figures for the docs. No question is ranked with weights that were fitted on it."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bench.budget import cases as budget
from bench.budget.brains import MemoryBrain
from bench.fit import cases as made
from bench.fit import features, tables
from bench.fit.cases import FOLDS, Case
from bench.fit.fitting import Fit
from bench.quality import baseline, measuring
from bench.quality.data import DataSet, Query
from bench.quality.memory import MemoryCorpus
from recallq_shared.text.last_turns import NO_TURNS
from recallq_workers.ranking.findings import Ranking
from recallq_workers.ranking.fusion.fuse import rank

HEADINGS = (
    "Set",
    "Baseline",
    "Set left out",
    "Cross-validated",
    "2 KiB: baseline",
    "2 KiB: left out",
    "2 KiB: stale alone",
    "Abstains wrongly",
    "Abstains rightly",
    "Sure wrongly",
)
SURE = 0.9


class Outcome(NamedTuple):
    case: Case
    recall: float | None
    """None if the question has no answer."""
    ranking: Ranking


class InText(NamedTuple):
    evidence: float
    has_stale: bool
    """It holds a message that the evidence replaces."""


def lines(fit: Fit, blind: Sequence[DataSet] = (), brains: Mapping[MemoryCorpus, MemoryBrain] = {}) -> Iterator[str]:
    """Support is judged with the set left out. The `blind` sets took no part in the fit.

    The questions to `brains` are also packed as text, if their evidence is marked by its message or its bytes.
    """
    yield _row(HEADINGS)
    yield _row(["---"] * len(HEADINGS))
    seen: list[Outcome] = []
    everything = [*fit.cases, *made.as_given(blind)]
    for name, data in {case.data.name: case.data for case in everything}.items():
        cases = [case for case in everything if case.data is data]
        rows = {name: cases}
        if any(any(case.query.history) for case in cases):
            rows[f"{name}, last turn alone"] = [replace(c, query=replace(c.query, history=NO_TURNS)) for c in cases]
        for label, asked in rows.items():
            marked = [c.query for c in asked if c.query.relevant and (c.query.spans or data.is_talk)]
            packed = [query for query in marked if query.corpus in brains]
            with tables.trying(fit.without[data.family]):
                left_out = [outcome(case) for case in asked]
                in_text = [_in_text(query, brains[query.corpus]) for query in packed]
                seen += [*left_out, *map(outcome, made.near_misses(asked))] if label == name else []
            unanswerable = [each.ranking for each in left_out if each.recall is None]
            figures = (
                [baseline.recall(case.query, data.k) for case in asked if case.query.relevant],
                [each.recall for each in left_out if each.recall is not None],
                [o.recall for o in cross_validated(fit, asked) if o.recall is not None] if data not in blind else [],
                [budget.baseline_evidence(query, budget.TIGHT_BYTES) for query in packed],
                [each.evidence for each in in_text],
                [
                    each.has_stale and not each.evidence
                    for query, each in zip(packed, in_text, strict=True)
                    if query.stale
                ],
                [not each.ranking.supported for each in left_out if each.recall is not None],
                [not ranking.supported for ranking in unanswerable],
                [ranking.support >= SURE for ranking in unanswerable],
            )
            yield _row([label, *(f"{statistics.fmean(values):.3f}" if values else "" for values in figures)])
    mixed = list(made.in_mixed_brains(fit.cases))
    for label, is_talk in (("chats among documents", True), ("documents among chats", False)):
        if asked := [case for case in mixed if case.data.is_talk == is_talk]:
            yield _row([label, *(f"{statistics.fmean(values):.3f}" for values in _in_mixed_brains(fit, asked))])
    yield ""
    yield from _calibration(seen)


def _in_mixed_brains(fit: Fit, cases: Sequence[Case]) -> Iterator[list[float]]:
    """The figures of the first three columns."""
    yield [baseline.recall(case.query, case.data.k) for case in cases]
    left_out = []
    for case in cases:
        with tables.trying(fit.without[case.data.family]):
            left_out.append(outcome(case))
    for outcomes in (left_out, cross_validated(fit, cases)):
        yield [each.recall or 0.0 for each in outcomes]


def cross_validated(fit: Fit, cases: Sequence[Case]) -> list[Outcome]:
    outcomes = []
    for fold in range(FOLDS):
        with tables.trying(fit.without[fold]):
            outcomes += [outcome(case) for case in cases if case.fold == fold]
    return outcomes


def outcome(case: Case) -> Outcome:
    ranking = rank(case.question, *features.pooled(case))
    best = [candidate.item for candidate in ranking.candidates if not candidate.dropped][: case.data.k]
    return Outcome(case, case.query.recall(best) if case.query.relevant else None, ranking)


def _in_text(query: Query, brain: MemoryBrain) -> InText:
    case = budget.Case(query, brain, {budget.TIGHT_LIMIT: measuring.rank(query, budget.TIGHT_LIMIT)})
    packed = case.pack(budget.TIGHT_BYTES)
    return InText(case.evidence(packed), any(item.source.message_id in query.stale for item in packed.context.items))


def _calibration(outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield _row(("Support", "Questions", "Mean support", "Had an answer", "Evidence came"))
    yield _row(["---"] * 5)
    for low, high in pairwise((-1.0, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0)):
        if within := [each for each in outcomes if low < each.ranking.support <= high]:
            means = (
                statistics.fmean(o.ranking.support for o in within),
                statistics.fmean(o.recall is not None for o in within),
                statistics.fmean(bool(o.recall) for o in within),
            )
            yield _row((f"{max(low, 0)} to {high}", str(len(within)), *(f"{mean:.2f}" for mean in means)))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
