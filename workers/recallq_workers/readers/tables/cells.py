"""A table as its readers hand it over."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recallq_workers.readers.draft import check_size, one_line

MAX_SPAN = 1000

_VALUE = re.compile(
    r"(?!(?:19|20)\d\d$)[-−+(<>~]?(?:[$€£¥₹₩₽]|[A-Z]{1,2}\$|[A-Z]{3} )? ?[-−(]?\.?\d[\d.,/: '’-]*+"
    r"(?:[eE][-+]?\d+)? ?(?:[%)$€£¥₹₩₽]|[A-Z]{3}|[kKMG]B?|[AP]M|[mk]?[gm]|kr|zł)?"
)
"""A number, an amount or a date, but not a year, which often names a column."""


class Cell(NamedTuple):
    text: str
    """On one line."""
    is_header: bool = False
    """The file says so."""
    is_bold: bool = False
    note: str = ""
    """Comments and footnotes, which follow the text and play no part in finding the header."""
    from_left: bool = False
    """It is merged with the cell to its left, and repeats its text."""
    from_above: bool = False

    @property
    def is_value(self) -> bool:
        return _VALUE.fullmatch(self.text) is not None


Row = dict[int, Cell]
"""The cells that hold anything, by column and from left to right. Sheets are too sparse for lists."""


class Spanning(NamedTuple):
    cell: Cell
    columns: int = 1
    rows: int = 1


def plain_row(texts: Iterable[str]) -> Row:
    return {column: Cell(text) for column, raw in enumerate(texts) if raw and (text := one_line(raw))}


def own_cells(row: Row) -> list[Cell]:
    """A merged cell counts once."""
    return [cell for cell in row.values() if not cell.from_left]


def spread(rows: Iterable[Iterable[Spanning]]) -> Iterator[Row]:
    """For formats that, like HTML, leave out the cells that a merged one covers."""
    reaching: dict[int, tuple[Cell, int]] = {}
    for number, cells in enumerate(rows):
        reaching = {column: (cell, until) for column, (cell, until) in reaching.items() if until > number}
        row, column = {column: cell for column, (cell, _) in reaching.items()}, 0
        for cell, width, height in cells:
            while column in row:
                column += 1
            for offset in range(max(1, min(width, MAX_SPAN))):
                row[column] = cell._replace(from_left=True) if offset else cell
                if height > 1:
                    reaching[column] = row[column]._replace(from_above=True, note=""), number + height
                column += 1
        yield {column: cell for column, cell in sorted(row.items()) if cell.text or cell.note}


def gathered(rows: Iterable[Row]) -> list[Row]:
    """With at most two empty rows in a row. Refuses the file before a table that is too large fills the memory."""
    kept: list[Row] = []
    size = 0
    for row in rows:
        if row or any(kept[-2:]):
            kept.append(row)
            size += sum(1 if cell.from_left else len(cell.text) + 1 for cell in row.values())
            check_size(size)
    return kept
