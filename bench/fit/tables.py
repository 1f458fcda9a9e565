"""The tables of weights.py: laying features out as their columns, trying other numbers, and writing those."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.fit.solver import Choice, Key
from recallq_workers.ranking import weights

FILE = Path(weights.__file__)
_TABLE = re.compile(r"^([A-Z_]+) = \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_WEIGHT = re.compile(r'^( +"(\w+)": )(-?[\d.]+)(,.*)$', re.MULTILINE)


class Columns:
    """The weights of some tables that are fitted together."""

    def __init__(self, *tables: str) -> None:
        self.keys: list[Key] = [(table, name) for table in tables for name in getattr(weights, table)]
        self._at = {key: at for at, key in enumerate(self.keys)}
        self.fixed = {
            (table, name): float(number)
            for table, body in _TABLE.findall(FILE.read_text())
            for _, name, number, meaning in _WEIGHT.findall(body)
            if table in tables and "(fixed" in meaning
        }

    def rows(self, count: int, **features: Mapping[str, ArrayLike]) -> NDArray[np.float32]:
        """From each table's features, under the table's name. A feature that is left out is 0."""
        rows = np.zeros((count, len(self.keys)), np.float32)
        for table, named in features.items():
            for name, values in named.items():
                rows[:, self._at[table, name]] = values
        return rows

    def yes_or_no(self, features: Mapping[str, float], *, yes: bool, weight: float = 1.0) -> Choice:
        rows = self.rows(2, **{self.keys[0][0]: features})
        rows[1] = 0.0
        return Choice(rows, np.array([yes, not yes]), weight)


def adopt(numbers: Mapping[Key, float]) -> None:
    """Have ranking use these from now on, in this process."""
    for (table, name), number in numbers.items():
        getattr(weights, table)[name] = round(number, 2)


@contextmanager
def trying(numbers: Mapping[Key, float]) -> Iterator[None]:
    before = {(table, name): getattr(weights, table)[name] for table, name in numbers}
    adopt(numbers)
    try:
        yield
    finally:
        adopt(before)


def rewritten(text: str) -> str:
    """The text of weights.py with the numbers that are in use, and with every comment kept."""

    def table(found: re.Match[str]) -> str:
        numbers = getattr(weights, found[1])
        return _WEIGHT.sub(lambda line: f"{line[1]}{numbers[line[2]] + 0.0}{line[4]}", found[0])

    return _TABLE.sub(table, text)
