import numpy as np
import pytest

from bench.fit import report, tables
from bench.fit.fitting import Fit
from bench.fit.solver import Choice, Choices, Problem
from bench.quality import workplace
from bench.quality.data import DataSet
from recallq_workers.ranking import weights
from tests.unit.retrieval.recalls import embed

TABLES = [name for name in vars(weights) if name.isupper()]


def test_the_solver_finds_the_weights_that_made_the_choices_and_keeps_a_fixed_one():
    chance, truth = np.random.default_rng(1), np.array([2.0, -1.0, 0.5])
    tables_of_rows = chance.normal(size=(3000, 5, 3)).astype(np.float32)
    taken = (tables_of_rows @ truth + chance.gumbel(size=(3000, 5))).argmax(axis=1)
    choices = [Choice(rows, np.arange(5) == at) for rows, at in zip(tables_of_rows, taken, strict=True)]
    keys = [("T", name) for name in "abc"]
    solved = Problem(keys, {"all": Choices(choices)}, {keys[2]: 0.5}, {}, 0.1).solve()
    assert [solved[key] for key in keys] == pytest.approx(truth, abs=0.12)


def test_a_weight_of_which_the_sets_in_use_say_nothing_stays_at_its_prior():
    def group(column):
        return Choices([Choice(np.eye(2, dtype=np.float32)[[column]] * [[1], [0]], np.array([True, False]))] * 50)

    keys = [("T", "a"), ("T", "b")]
    problem = Problem(keys, {"one": group(0), "two": group(1)}, {}, {keys[1]: -1.0}, 1.0)
    assert problem.solve()[keys[1]] > 1
    assert problem.solve(lambda name: name == "one")[keys[1]] == pytest.approx(-1.0, abs=0.01)


def test_a_fit_rewrites_only_the_numbers_and_reports_on_held_out_questions():
    text, queries = tables.FILE.read_text(), workplace.data_set(embed).queries[::3]
    assert tables.rewritten(text) == text
    with tables.trying({(table, name): value for table in TABLES for name, value in getattr(weights, table).items()}):
        fit = Fit([DataSet("one", queries[::2], 5), DataSet("two", queries[1::2], 5)])
        fit.run()
        written, lines = tables.rewritten(text), list(report.lines(fit))
    assert written != text
    assert [line.partition("#")[2] for line in written.splitlines()] == [
        line.partition("#")[2] for line in text.splitlines()
    ]
    assert all(line in written for line in text.splitlines() if "(fixed" in line)
    assert [line.split(" | ")[0] for line in lines[2:4]] == ["| one", "| two"]
