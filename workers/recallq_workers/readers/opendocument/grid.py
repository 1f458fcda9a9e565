"""The cells of an OpenDocument table, in which rows and cells may be repeated and merged."""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from lxml.etree import _Element as Element

from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import check_size
from recallq_workers.readers.opendocument.styles import Settings, attributes
from recallq_workers.readers.package import local_name
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.merges import MAX_SPAN, Placed, Spanning, filled

_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


def rows_of(table: Element, read: Callable[[Element, str], Cell]) -> Iterator[Row]:
    """`read` is given each cell, and the name of its style."""
    columns = map(attributes, table.iter("{*}table-column"))
    every_style = (c.get("default-cell-style-name", "") for c in columns for _ in range(_count(c, "columns-repeated")))
    styles = list(islice(every_style, MAX_SPAN))
    placed: dict[int, Placed] = {}
    number = size = 0
    for element, is_header in _row_elements(table):
        placed[number], column = {}, 0
        for each in element:
            about = attributes(each)
            if len(each) and local_name(each) == "table-cell":
                cell = read(each, about.get("style-name") or "".join(styles[column : column + 1]))
                width, height = _count(about, "columns-spanned"), _count(about, "rows-spanned")
                lefts = range(column, column + _count(about, "columns-repeated"), max(width, 1))
                if cell.text or cell.note:
                    placed[number] |= dict.fromkeys(lefts, Spanning(cell._replace(is_header=is_header), width, height))
                    check_size(size := size + len(lefts) * (len(cell.text) + 1))
            column += whole_number(about.get("number-columns-repeated"), 1)
        number += max(1, whole_number(attributes(element).get("number-rows-repeated"), 1))
    for row, (first, end) in zip(filled(placed), pairwise([*placed, number]), strict=True):
        if not row:
            yield from [row] * min(end - first, 2)
        elif not all(cell.from_above for cell in row.values()):
            yield from _repeated(row, end - first)


def _repeated(row: Row, times: int) -> list[Row]:
    """A few bytes can repeat a row a million times. Past `MAX_SPAN` cells, a note says so instead."""
    copies = min(times, max(MAX_SPAN // len(row), 1))
    if copies == times:
        return [row] * times
    column, cell = next(iter(row.items()))
    note = f"{cell.note} [this row is repeated {times - copies:,} more times]".strip()
    return [*[row] * (copies - 1), row | {column: cell._replace(note=note)}]


def _count(about: Settings, what: str) -> int:
    return min(whole_number(about.get(f"number-{what}"), 1), MAX_SPAN)


def _row_elements(parent: Element) -> Iterator[tuple[Element, bool]]:
    """In a spreadsheet, "header rows" are merely those that are printed on each page."""
    for child in parent:
        if local_name(child) == "table-row":
            in_sheet = next(child.iterancestors("{*}spreadsheet"), None) is not None
            yield child, local_name(parent) == "table-header-rows" and not in_sheet
        elif local_name(child) in _ROW_GROUPS:
            yield from _row_elements(child)
