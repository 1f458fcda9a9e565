"""The figures for the docs. No question is ranked with weights that were fitted on it."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bench.fit import cases as made
from bench.fit import features, tables
from bench.fit.cases import FOLDS, Case
from bench.fit.fitting import Fit
from bench.quality import baseline
from bench.quality.data import DataSet
from recallq_shared.text.last_turns import NO_TURNS
from recallq_workers.ranking.findings import Ranking
from recallq_workers.ranking.fusion.fuse import rank

HEADINGS = (
    "Set",
    "Baseline",
    "Set left out",
    "Cross-validated",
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


def lines(fit: Fit, blind: Sequence[DataSet] = ()) -> Iterator[str]:
    """Support is judged with the set left out. The `blind` sets took no part in the fit."""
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
            with tables.trying(fit.without[data.family]):
                left_out = [outcome(case) for case in asked]
                seen += [*left_out, *map(outcome, made.near_misses(asked))] if label == name else []
            unanswerable = [each.ranking for each in left_out if each.recall is None]
            figures = (
                [baseline.recall(case.query, data.k) for case in asked if case.query.relevant],
                [each.recall for each in left_out if each.recall is not None],
                [o.recall for o in cross_validated(fit, asked) if o.recall is not None] if data not in blind else [],
                [not each.ranking.supported for each in left_out if each.recall is not None],
                [not ranking.supported for ranking in unanswerable],
                [ranking.support >= SURE for ranking in unanswerable],
            )
            yield _row([label, *(f"{statistics.fmean(values):.3f}" if values else "" for values in figures)])
    yield ""
    yield from _calibration(seen)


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
