"""The rows of a table whose columns are known, from the lines of print in it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import CURRENCY_SIGNS, Box, Columns, Line, Rows, is_figure, merged
from recallq_workers.readers.tables.cells import Cell, Row

_MARKER = re.compile(r"[•◦▪●■○‣–*\uf0b7\uf0a7-]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\[\w{1,12}]")
_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)*\.?")
_BOXES = ("[x]", "[ ]", "☐", "☑", "☒")
_LEADERS = re.compile(r"(?: ?\.){4,}$|\.?(?: \.)+$")


def labels_joined(row: list[Line]) -> list[Line]:
    """A bullet, a check box, a label or a currency's sign goes with the text after it."""
    if len(row) == 1:
        return row
    joined, signs_lead = [row[0]], row[-1].text not in CURRENCY_SIGNS
    for line in row[1:]:
        last = joined[-1]
        is_near = line.left - last.right < 4 * line.size
        is_number = len(row) == 2 and line.is_bold and _SECTION_NUMBER.fullmatch(last.text)
        is_marker = len(joined) == 1 and (is_number or (len(row) == 2 and _MARKER.fullmatch(last.text)))
        is_label = last.text.endswith(":") and not line.text.endswith(":")
        is_box = last.text in _BOXES and line.text not in _BOXES
        # Further right, a box may be a cell of its own.
        is_box &= len(joined) == 1 or line.left - last.right < 1.6 * line.size
        is_sign = signs_lead and last.text in CURRENCY_SIGNS and is_figure(line.text)
        if is_label or is_sign or (is_near and (is_marker or is_box)):
            joined[-1] = merged([last, line])
        else:
            joined.append(line)
    return joined


def table_rows(rows: Rows, columns: Columns, level_rules: Sequence[Box], hyphens: Hyphens) -> list[Row]:
    """Lines of print joined into rows, where cells wrap."""
    placed = [_placed(row, columns) for row in rows]
    heights = [row[0].y for row in rows]
    steps = [upper - lower for upper, lower in pairwise(heights)]
    across = [rule.top for rule in level_rules if rule.left < columns[0][1] and rule.right > columns[0][0]]
    ruled = [any(lower < y < upper for y in across) for upper, lower in pairwise(heights)]
    wide = sorted(steps[1:])[len(steps[1:]) * 4 // 5] if len(steps) > 1 else 0
    groups: list[dict[int, list[Line]]] = []
    for number, cells in enumerate(placed):
        is_close = number > 0 and steps[number - 1] < max(0.85 * wide, 0.9 * rows[number][0].size)
        # The first line of a cell that is centred in its row stands a little above the other cells.
        leads = 0 not in cells and 0 < number < len(steps) and steps[number] < 0.7 * steps[number - 1]
        if not number or ruled[number - 1] or leads or not _continues(groups[-1], cells, is_close, sum(ruled) > 2):
            groups.append({})
        for column, line in cells.items():
            groups[-1].setdefault(column, []).append(line)
    return [{column: cell_of(group[column], hyphens) for column in sorted(group)} for group in groups]


def cell_of(lines: list[Line], hyphens: Hyphens) -> Cell:
    text = hyphens.unwrap(line.text for line in lines)
    return Cell(_LEADERS.sub("", text) or text, is_bold=all(line.is_bold for line in lines))


def mirrored(rows: list[Row], width: int) -> list[Row]:
    """For a table that is read from the right."""
    return [
        {width - 1 - at: row[at]._replace(from_left=at + 1 in row and row[at + 1].from_left) for at in reversed(row)}
        for row in rows
    ]


def _placed(row: list[Line], columns: Columns) -> dict[int, Line]:
    cells: dict[int, list[Line]] = {}
    for line in row:
        overlaps = [min(right, line.right) - max(left, line.left) for left, right in columns]
        is_label = len(row) == 1 and overlaps[0] > 0
        cells.setdefault(0 if is_label else overlaps.index(max(overlaps)), []).append(line)
    return {column: merged(lines) for column, lines in cells.items()}


def _continues(group: dict[int, list[Line]], cells: dict[int, Line], is_close: bool, rows_are_ruled: bool) -> bool:
    """Whether a line of print is more of the row above it."""
    above = [Cell(group[column][-1].text) for column in cells if column in group]
    if any(cell.is_value for cell in above) or any(
        column in group and Cell(line.text).is_value and column for column, line in cells.items()
    ):
        return False
    if group.keys() == {0} and 0 in cells and len(cells) > 1:  # a label that wraps has its figures on its last line
        upper, lower = group[0][-1], cells[0]
        if lower.text[0].islower() and upper.text[0].isupper() and upper.text[-1] != ":":
            return upper.is_bold == lower.is_bold
        if any(is_figure(line.text) for line in cells.values()):
            return False
    is_header = len(group) > 1 and all(lines[0].is_bold for lines in group.values())
    if is_header and not all(line.is_bold for line in cells.values()):
        return False
    if above and len(group) > 1 and len(cells.keys() - group.keys() - {0}) > 1:  # the next level of a header
        return False
    if len(above) == len(cells) > len(group) - 1 and not all(line.text[:1].islower() for line in cells.values()):
        return is_close and not next(iter(cells.values())).text[:1].isupper()
    if is_close or (rows_are_ruled and len(cells) <= len(group)):
        return True
    if len(above) < len(cells):
        return False
    return 0 not in cells or (len(cells) < len(group) and not cells[0].text[:1].isupper() and len(cells) == 1)
