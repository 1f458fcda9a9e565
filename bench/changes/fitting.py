"""Fitting `weights.CHANGE`: on the half of the cases that is not held out, and on what real chats do not replace."""

from collections.abc import Iterator, Sequence

from bench.changes.cases import Case
from bench.fit import tables
from bench.fit.solver import Choice, Problem
from bench.fit.tables import Columns
from bench.quality.data import Query
from bench.quality.memory import run_channels
from recallq_workers.ranking.fusion.changes import Pair, Pairs
from recallq_workers.ranking.fusion.fuse import rank
from recallq_workers.ranking.fusion.pool import gather
from recallq_workers.ranking.matching import Matching

RIDGE = 0.3
OTHER_TALK, REAL_CHATS = 0.3, 0.05
"""The weight of a pair with a case's other talk, and of one from a data set, against that of a case's own pair."""


def fit_changes(cases: Sequence[Case], chats: Sequence[Query]) -> None:
    columns = Columns("CHANGE")
    with tables.trying({("CHANGE", "bias"): -99.0}):  # So that no pair reorders what the pairs are taken from.
        choices = [choice for case in cases if not case.held_out for choice in _of_a_case(columns, case)]
        choices += [choice for query in chats for choice in _of_a_chat(columns, query)]
    tables.adopt(Problem(columns.keys, columns.fixed, choices, RIDGE).solve())


def _of_a_case(columns: Columns, case: Case) -> Iterator[Choice]:
    for earlier, later, features in _pairs(case.query):
        is_own = (earlier.message_id, later.message_id) == ("old", "new")
        yield columns.yes_or_no(features, yes=is_own and case.replaces, weight=1.0 if is_own else OTHER_TALK)


def _of_a_chat(columns: Columns, query: Query) -> Iterator[Choice]:
    """A message that replaced the evidence would be evidence itself, so one that is not replaces nothing."""
    for earlier, later, features in _pairs(query):
        if query.evidence_in(earlier) and not query.evidence_in(later):
            yield columns.yes_or_no(features, yes=False, weight=REAL_CHATS)


def _pairs(query: Query) -> Iterator[Pair]:
    corpus, question = query.corpus, query.question(5)
    found = run_channels(corpus, question, query.vector)
    matching = Matching(corpus, question, found)
    pool = gather(corpus, question, found, matching)
    ranked = [candidate for candidate in rank(question, matching, pool).candidates if not candidate.dropped]
    return Pairs(question, matching, pool).of(ranked)
