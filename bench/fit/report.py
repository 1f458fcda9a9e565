"""How the fit does on questions that it did not see, beside the plain baseline."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bench.fit import features, tables
from bench.fit.cases import FOLDS, Case
from bench.fit.fitting import Fit
from bench.quality import baseline
from recallq_shared.text.last_turns import LastTurns
from recallq_workers.ranking.findings import Ranking
from recallq_workers.ranking.fusion.fuse import rank

HEADINGS = (
    "Set",
    "Baseline",
    "Cross-validated",
    "Set left out",
    "`lexical,semantic`",
    "Abstains wrongly",
    "Abstains rightly",
)


class Outcome(NamedTuple):
    case: Case
    recall: float | None
    """None if the question has no answer."""
    ranking: Ranking


def lines(fit: Fit) -> Iterator[str]:
    """A Markdown table, with a row for each set, and one more without the history where a set has that."""
    yield _row(HEADINGS)
    yield _row(["---"] * len(HEADINGS))
    seen: list[Outcome] = []
    for name in dict.fromkeys(case.data.name for case in fit.cases):
        cases = [case for case in fit.cases if case.data.name == name]
        rows = {name: cases}
        if any(any(case.query.history) for case in cases):
            rows[f"{name}, last turn alone"] = [replace(c, query=replace(c.query, history=LastTurns())) for c in cases]
        for label, asked in rows.items():
            seen += (outcomes := cross_validated(fit, asked))
            with tables.trying(fit.without[name]):
                left_out = [outcome(case) for case in asked] if fit.without[name] else []
            plain = cross_validated(fit, [replace(case, channels=("lexical", "semantic")) for case in asked])
            figures = (
                [baseline.recall(case.query, case.data.k) for case in asked if case.query.relevant],
                *([o.recall for o in each if o.recall is not None] for each in (outcomes, left_out, plain)),
                [not each.ranking.supported for each in outcomes if each.recall is not None],
                [not each.ranking.supported for each in outcomes if each.recall is None],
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
    yield _row(("Support", "Questions", "Mean support", "Share with evidence"))
    yield _row(["---"] * 4)
    for low, high in pairwise((0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0)):
        if within := [each for each in outcomes if low < each.ranking.support <= high]:
            means = (
                statistics.fmean(o.ranking.support for o in within),
                statistics.fmean(bool(o.recall) for o in within),
            )
            yield _row((f"{low} to {high}", str(len(within)), *(f"{mean:.2f}" for mean in means)))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
