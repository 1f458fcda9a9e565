"""Where the tables of a sheet begin: beside each other, and below their titles."""

import math
from collections.abc import Sequence
from itertools import takewhile

from recallq_workers.readers.tables import headers
from recallq_workers.readers.tables.cells import Row, gathered, own_cells


def side_by_side(grid: list[Row]) -> list[list[Row]]:
    """Tables that an empty column keeps apart. An empty column before more figures is only spacing."""
    used = sorted({column for row in grid if len(own_cells(row)) > 1 for column in row})
    for position in range(2, len(used) - 1):
        edge = used[position]
        if edge == used[position - 1] + 1 or used[position + 1] != edge + 1:
            continue
        if any(edge in row and row[edge].from_left and len(own_cells(row)) > 1 for row in grid):
            continue  # a wide merged cell fills only some of its columns
        first = [row[edge] for row in grid if edge in row]
        has_own_rows = any(edge in row and edge + 1 in row and min(row) >= edge for row in grid)
        if len(first) > 1 and (sum(cell.is_value for cell in first) * 2 < len(first) or has_own_rows):
            left, right = zip(*(_parted(row, edge) for row in grid), strict=True)
            return [gathered(left), *side_by_side(gathered(right))]
    return [grid]


def _parted(row: Row, edge: int) -> tuple[Row, Row]:
    """A merged cell that begins left of the edge, as a title over both tables does, stays whole on the left."""
    first = next((column for column, cell in row.items() if column >= edge and not cell.from_left), math.inf)
    return {c: cell for c, cell in row.items() if c < first}, {c: cell for c, cell in row.items() if c >= first}


def is_preamble(top: Sequence[Row], number: int) -> bool:
    """A title, or the details of an export: narrower than the table below, and set apart from it."""
    row, below = top[number], [len(row) for row in top[number + 1 :]]
    cells, widths = own_cells(row), sorted(filter(None, below))
    if not cells:
        return True
    if not widths or len(cells) >= (width := widths[len(widths) // 2]):
        return False
    if len(cells) == 1:
        # Further right, and over two columns or the only one with figures, it is a header.
        return min(row) <= min(top[number + 1] or row) or (len(row) == 1 and width > 2)
    if len(row) >= width or headers.is_marked(row) or headers.refines(row, top[number + 1], top[number + 2 :]):
        return False
    band = list(takewhile(bool, top[number + 1 :]))
    if len(unnamed := {column for each in band for column in each} - row.keys()) == 1 and min(unnamed) < min(row):
        return False  # only the first column has no name
    if band and max(map(len, band)) <= len(row) and headers.opens_table(row, band, usual=len(band) > 1):
        return False  # a narrow table above a wide one
    before_gap = 0 in below[: below.index(width)]
    return len(cells) * 2 <= width + 1 or before_gap or cells[0].text.endswith(":")
