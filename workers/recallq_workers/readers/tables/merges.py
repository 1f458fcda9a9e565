"""Repeating a merged cell in the places that it covers, in time that grows with the file and not with its spans."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from recallq_workers.readers.file import Refusal
from recallq_workers.readers.tables.cells import Cell, Row

MAX_SPAN = 1000
PLACES_PER_CELL = 100
"""How many places a table's merged cells may fill, for each cell and row that its file writes out."""
_FIRST_COLUMNS = 12
"""Past these, a merged cell fills only its last column and those in which some cell begins."""


class Spanning(NamedTuple):
    cell: Cell
    columns: int = 1
    rows: int = 1


Placed = dict[int, Spanning]
"""A row's cells, by their first column."""


class Merges:
    """Those of one table."""

    def __init__(self, first_columns: Iterable[int], cells_and_rows: int) -> None:
        self._first_columns = sorted(set(first_columns))
        self._places_left = PLACES_PER_CELL * cells_and_rows

    def covered(self, cell: Cell, left: int, width: int) -> Row:
        """The cell in its columns of one row."""
        end, firsts = left + max(1, min(width, MAX_SPAN)), self._first_columns
        columns = {*range(left, end)[:_FIRST_COLUMNS], *firsts[bisect_left(firsts, left) : bisect_left(firsts, end)]}
        row = dict.fromkeys(columns | {end - 1}, cell._replace(from_left=True)) | {left: cell}
        self.spend(len(row))
        return row

    def spend(self, places: int) -> None:
        self._places_left -= places
        if self._places_left < 0:
            detail = f"has a table whose merged cells cover more than {PLACES_PER_CELL} times its size; unmerge them"
            raise Refusal("limit_exceeded", detail)


def spread(rows: Iterable[Sequence[Spanning]]) -> Iterator[Row]:
    """For formats that, like HTML, leave out the cells that a merged one covers."""
    written = list(rows)
    work = Merges((), sum(len(cells) + 1 for cells in written))
    placed: dict[int, Placed] = {}
    reaching: dict[int, tuple[int, int]] = {}
    for number, cells in enumerate(written):
        reaching = {left: (end, until) for left, (end, until) in reaching.items() if until > number}
        work.spend(len(reaching))
        taken, column, placed[number] = sorted(reaching.items(), reverse=True), 0, {}
        for spanning in cells:
            while taken and taken[-1][0] <= column:
                column = max(column, taken.pop()[1][0])
            placed[number][column], end = spanning, column + max(1, min(spanning.columns, MAX_SPAN))
            reaching[column], column = (end, number + spanning.rows), end
    return filled(placed)


def filled(rows: dict[int, Placed]) -> Iterator[Row]:
    """A row for each of `rows`, which are by their number and may skip some."""
    merges = Merges((left for row in rows.values() for left in row), sum(len(row) + 1 for row in rows.values()))
    reaching: list[tuple[Cell, int, int, int]] = []
    for number, own in rows.items():
        reaching = [(cell, left, width, until) for cell, left, width, until in reaching if until > number]
        row: Row = {}
        for cell, left, width, _ in reaching:
            row |= merges.covered(cell, left, width)
        for left, (cell, width, height) in own.items():
            if cell.text or cell.note:
                row |= merges.covered(cell, left, width) if width > 1 else {left: cell}
            if cell.text and height > 1:
                reaching.append((cell._replace(from_above=True, note=""), left, width, number + height))
        yield dict(sorted(row.items()))
