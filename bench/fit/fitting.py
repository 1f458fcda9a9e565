"""The order of fitting. Each step exports its features with the weights of the steps before it."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from bench.fit import cases as made
from bench.fit import features, tables
from bench.fit.cases import FOLDS, Case
from bench.fit.solver import Choice, Key, Problem
from bench.fit.tables import Columns
from bench.quality.data import DataSet

Export = Callable[[Columns, Case], Iterable[Choice]]

RIDGE = 0.5
ROUNDS = 2
"""The contests for later places depend on who won the earlier ones, so they are exported and fitted again."""


class Fit:
    """Fits on all the sets, and leaves ranking in this process with those weights."""

    def __init__(self, sets: Sequence[DataSet]) -> None:
        self.cases = made.as_given(sets)
        self._set_names = [data.name for data in sets] if len(sets) > 1 else []
        self.without: defaultdict[int | str, dict[Key, float]] = defaultdict(dict)
        """The weights as they are fitted without one fold, by its number, or without one set, by its name."""

    def run(self) -> None:
        cases = [*self.cases, *made.with_other_histories(self.cases)]
        answerable = [case for case in cases if case.query.relevant]
        self._step(["HISTORY_WEIGHT"], features.history_weight, [case for case in cases if any(case.query.history)])
        self._step(["MATCH"], features.match, answerable)
        self._step(["ANCHOR"], features.anchor, answerable)
        self._step(["LINK"], features.link, answerable)

        pooled = cache(features.pooled)

        def from_pool(export: Callable[[Columns, Case, features.Pooled], Iterator[Choice]]) -> Export:
            return lambda columns, case: export(columns, case, pooled(case))

        for left in reversed(range(ROUNDS)):
            self._step(["FUSION", "SELECTION", "PATH"], from_pool(features.places), answerable, validate=not left)
        self._step(["CHANCE"], from_pool(features.chances), answerable)
        cases += made.with_and_without_answers(self.cases)
        self._step(["SUPPORT"], from_pool(features.support), cases)
        by_words = [replace(case, channels=("exact", "lexical")) for case in cases]
        self._step(["SUPPORT_BY_WORDS"], from_pool(features.support), by_words)

    def _step(self, names: Sequence[str], export: Export, cases: Sequence[Case], *, validate: bool = True) -> None:
        columns = Columns(*names)
        exported = [(case, choice) for case in cases for choice in export(columns, case)]
        print(f"{', '.join(names)}: {len(exported)} choices", file=sys.stderr, flush=True)
        if not exported:
            return
        problem = Problem(columns.keys, columns.fixed, [choice for _, choice in exported], RIDGE)
        tables.adopt(problem.solve())
        if validate:
            folds, sets = np.array([c.fold for c, _ in exported]), np.array([c.data.name for c, _ in exported])
            for fold in range(FOLDS):
                self.without[fold] |= problem.solve(folds != fold)
            for name in self._set_names:
                self.without[name] |= problem.solve(sets != name)
