"""The order of fitting. Each step exports its features with the weights of the steps before it."""

import pickle
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.fit import cases as made
from bench.fit import features, tables
from bench.fit.cases import FOLDS, Case
from bench.fit.solver import Choice, Choices, Key, Problem
from bench.fit.tables import Columns
from bench.quality.data import DataSet

Export = Callable[[Columns, Case], Iterable[Choice]]

RIDGE = 0.5
PRIOR = {
    ("RELEVANCE", "lexical"): 2.0,
    ("RELEVANCE", "semantic"): 6.5,
    ("RELEVANCE", "in_context"): 6.5,
    ("RELEVANCE", "assistant"): -2.7,
    ("EXCHANGE", "bias"): -2.0,
    ("LATER", "bias"): -4.0,
    ("PATH", "chance"): 1.0,
}
"""The plain baseline in ranking's units, and a path at its own chance. The fit pulls each weight towards this."""


@dataclass(frozen=True)
class Exported:
    """One step's features. They are grouped by the family of a question's set, and by its fold."""

    columns: Columns
    groups: dict[Hashable, Choices]

    def problem(self, without: Iterable[Key] = ()) -> Problem:
        keys, fixed = self.columns.keys, self.columns.fixed | dict.fromkeys(without, 0.0)
        return Problem(keys, self.groups, fixed, PRIOR, RIDGE)


def exported(columns: Columns, export: Export, cases: Sequence[Case]) -> Exported:
    groups: defaultdict[Hashable, list[Choice]] = defaultdict(list)
    for case in cases:
        groups[case.data.family, case.fold] += export(columns, case)
    return Exported(columns, {name: Choices(choices) for name, choices in groups.items() if choices})


class Fit:
    """Fits on all the sets, and leaves ranking in this process with those weights."""

    def __init__(self, sets: Sequence[DataSet], kept_in: Path | None = None) -> None:
        """Each step's features are kept in the folder `kept_in`, for `bench.fit.trial`."""
        self.cases, self._kept_in = made.as_given(sets), kept_in
        self._families = {data.family for data in sets}
        self.without: defaultdict[int | str, dict[Key, float]] = defaultdict(dict)
        """The weights as they are fitted without one fold, by number, or without one family of sets, by name."""

    def run(self) -> None:
        cases = [*self.cases, *made.with_other_histories(self.cases)]
        answerable = [case for case in cases if case.query.relevant]
        self.step(["HISTORY_WEIGHT"], features.history_weight, [case for case in cases if any(case.query.history)])
        self.step(["ANCHOR"], features.anchor, answerable)
        self.step(["LINK"], features.link, answerable)
        self.step(["RELEVANCE", "EXCHANGE", "LATER", "PATH"], features.relevance, answerable)
        self.step(["CHANCE"], features.chances, answerable)
        cases += made.with_and_without_answers(self.cases)
        self.step(["SUPPORT"], features.support, cases)
        self.step(["SUPPORT_BY_WORDS"], features.support, [replace(c, channels=("exact", "lexical")) for c in cases])
        self.step(["SUPPORT_BY_MEANING"], features.support, [replace(c, channels=("semantic",)) for c in cases])

    def step(self, names: Sequence[str], export: Export, cases: Sequence[Case]) -> None:
        print(f"fitting {' and '.join(names)} on {len(cases)} questions", file=sys.stderr, flush=True)
        found = exported(Columns(*names), export, cases)
        if not found.groups:
            return
        if self._kept_in:
            kept_file(self._kept_in, names[0]).write_bytes(pickle.dumps(found))
        problem = found.problem()
        tables.adopt(problem.solve())
        for left_out in (*range(FOLDS), *self._families):
            self.without[left_out] |= problem.solve(lambda group, left_out=left_out: left_out not in group)


def kept_file(folder: Path, table: str) -> Path:
    return folder / f"bench-features-{table}.pickle"
