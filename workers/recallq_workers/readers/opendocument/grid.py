"""The cells of an OpenDocument table, in which rows and cells may be repeated and merged."""

from collections.abc import Callable, Iterator

from lxml.etree import _Element as Element

from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.opendocument.styles import Settings, attributes
from recallq_workers.readers.package import local_name
from recallq_workers.readers.tables.cells import MAX_SPAN, Cell, Row

_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


def rows_of(table: Element, read: Callable[[Element, str], Cell]) -> Iterator[Row]:
    """`read` is given each cell, and the name of its style."""
    columns = [attributes(column) for column in table.iter("{*}table-column")][:MAX_SPAN]
    styles = [c.get("default-cell-style-name", "") for c in columns for _ in range(_count(c, "columns-repeated"))]
    reaching: dict[int, tuple[Cell, int]] = {}
    number = 0
    for element, is_header in _row_elements(table):
        reaching = {column: (cell, until) for column, (cell, until) in reaching.items() if until > number}
        row, column = {column: cell for column, (cell, _) in reaching.items()}, 0
        for each in element:
            about = attributes(each)
            if len(each) and local_name(each) == "table-cell":
                cell = read(each, about.get("style-name") or "".join(styles[column : column + 1]))
                width, height = _count(about, "columns-spanned"), _count(about, "rows-spanned")
                for offset in range(max(width, _count(about, "columns-repeated")) if cell.text or cell.note else 0):
                    row[column + offset] = own = cell._replace(is_header=is_header, from_left=0 < offset < width)
                    if height > 1:
                        reaching[column + offset] = own._replace(from_above=True, note=""), number + height
            column += whole_number(about.get("number-columns-repeated"), 1)
        repeats = max(1, whole_number(attributes(element).get("number-rows-repeated"), 1))
        number += repeats
        if not row or not all(cell.from_above for cell in row.values()):
            yield from (dict(sorted(row.items())) for _ in range(repeats if row else min(repeats, 2)))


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
