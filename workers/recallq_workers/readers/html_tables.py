"""The cells of an HTML table."""

import re
from collections.abc import Iterator

from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import one_line
from recallq_workers.readers.html_content import HEADINGS, Element, replace_content, text_of
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.merges import Spanning, spread
from recallq_workers.readers.tables.rows import inline_table

_BOLD = re.compile(r"font-weight:\s*(?:bold|[6-9]00)", re.IGNORECASE)


def holds_data(table: Element) -> bool:
    """Tables also lay out pages, and most mail."""
    rows = [_cells(row) for row in row_elements(table)]
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if any(cell.tag == "th" for row in rows for cell in row):
        return True
    return len(rows) > 1 and next(table.iterdescendants("table", "pre", *HEADINGS), None) is None


def row_elements(parent: Element) -> list[Element]:
    """Without those of the tables inside it. The foot may be written before the body, and is shown after it."""
    rows: list[Element] = []
    for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
        rows += [child] if child.tag == "tr" else [] if child.tag in ("table", "caption") else row_elements(child)
    return rows


def rows_of(table: Element) -> Iterator[Row]:
    rows = row_elements(table)
    return spread([_spanning(cell, len(rows)) for cell in _cells(row)] for row in rows)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if cell.tag in ("td", "th")]


def _spanning(cell: Element, rows: int) -> Spanning:
    is_bold = bool(_BOLD.search(cell.get("style", "")))
    if len(cell):
        while (inner := cell.find(".//table")) is not None:
            replace_content(inner, f" {inline_table(rows_of(inner), header_is_usual=False)} ")
        for block in cell.iter("br", "p", "div", "li", "pre", "dt", "dd", *HEADINGS):
            block.text, block.tail = " " + (block.text or ""), " " + (block.tail or "")
    text = one_line(text_of(cell))
    is_bold = is_bold or any(one_line(text_of(bold)) == text for bold in cell.iter("b", "strong"))
    in_head = next(cell.iterancestors("thead", "table")).tag == "thead"
    height = whole_number(cell.get("rowspan"), 1) or rows
    return Spanning(Cell(text, cell.tag == "th" or in_head, is_bold), whole_number(cell.get("colspan"), 1), height)
