"""The rows of a table whose columns are known, from the lines of print in it."""

from collections.abc import Sequence
from itertools import pairwise

from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import Box, Columns, Line, Rows, merged, reads_leftward
from recallq_workers.readers.tables.cells import Cell, Row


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
    table = [{column: cell_of(group[column], hyphens) for column in sorted(group)} for group in groups]
    if len(table) > 2:
        _widen_header(table)
    return mirrored(table, len(columns)) if reads_leftward(line for row in rows for line in row) else table


def cell_of(lines: list[Line], hyphens: Hyphens) -> Cell:
    return Cell(hyphens.unwrap(line.text for line in lines), is_bold=all(line.is_bold for line in lines))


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
        cells.setdefault(overlaps.index(max(overlaps)), []).append(line)
    return {column: merged(lines) for column, lines in cells.items()}


def _continues(group: dict[int, list[Line]], cells: dict[int, Line], is_close: bool, rows_are_ruled: bool) -> bool:
    """Whether a line of print is more of the row above it."""
    above = [Cell(group[column][-1].text) for column in cells if column in group]
    if any(cell.is_value for cell in above) or any(
        column in group and Cell(line.text).is_value and column for column, line in cells.items()
    ):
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


def _widen_header(table: list[Row]) -> None:
    """A name that stands over a group of columns is given to each, if the groups are of one size."""
    names, under = [column for column in table[0] if column], [column for column in table[1] if column]
    if not names or len(under) < 2 * len(names) or any(cell.is_value for cell in table[1].values()):
        return
    each = len(under) // len(names)
    if len(under) % len(names) == 0 and all(
        under[n * each] <= at <= under[n * each + each - 1] for n, at in enumerate(names)
    ):
        cells = [table[0].pop(column) for column in names]
        table[0] |= {at: cells[n // each]._replace(from_left=n % each > 0) for n, at in enumerate(under)}
