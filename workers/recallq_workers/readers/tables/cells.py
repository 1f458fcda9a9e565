"""A table as its readers hand it over."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from recallq_workers.readers.draft import check_size, one_line

_VALUE = re.compile(
    r"(?!(?:19|20)\d\d$)[-−+(<>~]?(?:[$€£¥₹₩₽]|[A-Z]{1,2}\$|[A-Z]{3} )? ?[-−(]?\.?\d[\d.,/: '’-]*+"
    r"(?:[eE][-+]?\d+)? ?(?:[%)$€£¥₹₩₽]|[A-Z]{3}|[kKMG]B?|[AP]M|[mk]?[gm]|kr|zł)?|\[[ x]]|[☐☑☒]"
)
"""A number, an amount, a date or a check box, but not a year, which often names a column."""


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


def plain_row(texts: Iterable[str]) -> Row:
    return {column: Cell(text) for column, raw in enumerate(texts) if raw and (text := one_line(raw))}


def own_cells(row: Row) -> list[Cell]:
    """A merged cell counts once."""
    return [cell for cell in row.values() if not cell.from_left]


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
