"""Tables as text. Each row is a paragraph that repeats the column names, so that it can be quoted alone."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

from recallq_workers.ingest.readers.draft import Draft, one_line

Row = Sequence[str]

_LOOK_AHEAD = 30
_VALUE = re.compile(r"(?!(?:19|20)\d\d$)[-+(]?[$€£]?\d[\d.,/: -]*[%)]?")
"""A number or a date, but not a year, which often names a column."""


def write_row(draft: Draft, names: Row, cells: Row) -> None:
    pairs = ((name, one_line(cell)) for name, cell in zip_longest(names, cells, fillvalue="") if cell)
    draft.paragraph("; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell))


def write_table(draft: Draft, table: Iterable[Row], heading: str = "") -> None:
    """Finds the header, which may stand below a title or be missing. An empty table gets no heading."""
    rows = iter(table)
    first = next((row for row in rows if _filled(row)), None)
    if first is None:
        return
    draft.heading(1, heading)
    top = [[one_line(cell) for cell in row] for row in chain([first], islice(rows, _LOOK_AHEAD))]
    start = next((number for number in range(len(top)) if not _is_preamble(top, number)), 0)
    for row in top[:start]:
        draft.paragraph(" ".join(row))
    names: Row = ()
    is_form = all(row[0].endswith(":") for row in top[start:] if _filled(row))
    if _is_header(top[start]) and any(map(_filled, top[start + 1 :])) and not is_form:
        names = [name.removesuffix(":") for name in top[start]]
        start += 1
    for cells in chain(top[start:], rows):
        write_row(draft, names, [" ".join(cells)] if is_form else cells)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell and not cell.isspace())


def _is_preamble(top: Sequence[Row], number: int) -> bool:
    """A title, or the details of an export: narrower than the table below, and set apart from it."""
    row, below = top[number], [_filled(row) for row in top[number + 1 :]]
    filled, widths = _filled(row), sorted(filter(None, below))
    if not filled:
        return True
    if not widths or filled >= (width := widths[len(widths) // 2]):
        return False
    if filled == width - 1 and not row[0] and len(row) == width:  # only the column of row names has no name
        return False
    before_gap = 0 in below[: below.index(width)]
    return filled * 2 <= width + 1 or before_gap or row[0].endswith(":")


def _is_header(row: Row) -> bool:
    values = sum(1 for cell in row if _VALUE.fullmatch(cell))
    # A name, then months or days, is a header too.
    periods = values >= 3 and all(re.fullmatch(r"\d{4}-\d\d(-\d\d)?", cell) for cell in row[1:] if cell)
    return (periods or not values) and max(map(len, row)) <= 200
