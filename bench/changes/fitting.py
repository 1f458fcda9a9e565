"""Fitting `weights.CHANGE` on the half of the cases that is not held out."""

from collections.abc import Iterator, Sequence

from bench.changes.cases import Case
from bench.fit import tables
from bench.fit.solver import Choice, Problem
from bench.fit.tables import Columns
from bench.quality.memory import run_channels
from recallq_workers.ranking.fusion.changes import Pairs
from recallq_workers.ranking.fusion.fuse import rank
from recallq_workers.ranking.fusion.pool import gather
from recallq_workers.ranking.matching import Matching

RIDGE = 0.3
OTHER_PAIRS = 0.3
"""The weight of a pair with other talk, against that of a case's own pair."""


def fit_changes(cases: Sequence[Case]) -> None:
    columns = Columns("CHANGE")
    with tables.trying({("CHANGE", "bias"): -99.0}):  # So that no pair reorders what the pairs are taken from.
        choices = [choice for case in cases if not case.held_out for choice in _choices(columns, case)]
    tables.adopt(Problem(columns.keys, columns.fixed, choices, RIDGE).solve())


def _choices(columns: Columns, case: Case) -> Iterator[Choice]:
    corpus, question = case.query.corpus, case.query.question(5)
    found = run_channels(corpus, question, case.query.vector)
    matching = Matching(corpus, question, found)
    pool = gather(corpus, question, found, matching)
    ranked = [candidate for candidate in rank(question, matching, pool).candidates if not candidate.dropped]
    for earlier, later, features in Pairs(question, matching, pool).of(ranked):
        is_own = (earlier.message_id, later.message_id) == ("old", "new")
        yield columns.yes_or_no(features, yes=is_own and case.replaces, weight=1.0 if is_own else OTHER_PAIRS)
