"""Reading order: a page is divided at the gutters between its columns, in whatever order they were drawn."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from recallq_workers.readers.pdf.page import Line, Rows, level_rows, reads_leftward
from recallq_workers.readers.tables.cells import Cell

_MAX_DEPTH = 12
_MAX_GUTTERS = 12
_LONG_CELL = 7
"""Fewer lines side by side than this may be one row of a table."""


def regions(lines: list[Line], depth: int = 0) -> Iterator[Rows]:
    """Each is read from the top down."""
    rows = level_rows(lines)
    for gutter in _gutters(lines) if depth < _MAX_DEPTH else ():
        if found := _columns_at(rows, gutter):
            start, end = found
            sides = _sides(rows[start:end], gutter)
            if reads_leftward(sides[0] + sides[1]):
                sides = sides[1], sides[0]
            for part in (_lines(rows[:start]), *sides, _lines(rows[end:])):
                yield from regions(part, depth + 1)
            return
    if rows:
        yield rows


def _lines(rows: Rows) -> list[Line]:
    return [line for row in rows for line in row]


def _sides(rows: Rows, gutter: float) -> tuple[list[Line], list[Line]]:
    lines = _lines(rows)
    return [line for line in lines if line.left < gutter], [line for line in lines if line.left >= gutter]


def _gutters(lines: list[Line]) -> list[float]:
    """Just left of where several lines start, or of where the drawing jumps up and to the right."""
    if len(lines) < 4:
        return []
    starts = Counter(round(line.left) for line in lines)
    drawn = sorted(lines, key=lambda line: line.order)
    jumps = {round(b.left) for a, b in pairwise(drawn) if b.y > a.y + a.size and b.left > a.right}
    earliest = min(line.left + 6 * line.size for line in lines)
    common = {start for start, count in starts.most_common(_MAX_GUTTERS) if count > 1}
    return [start - 2.5 for start in sorted(common | jumps) if start > earliest][: 2 * _MAX_GUTTERS]


def _columns_at(rows: Rows, gutter: float) -> tuple[int, int] | None:
    """The first rows that this gutter divides into columns, and not into the cells of a table."""
    start = 0
    for is_crossed, alike in groupby(rows, key=lambda row: any(each.left < gutter < each.right for each in row)):
        end = start + len(list(alike))
        if not is_crossed and end - start > 1:
            pieces = [piece for piece in _pieces(rows, start, end) if all(_sides(rows[slice(*piece)], gutter))]
            if pieces and (last := _drawn_apart(rows[pieces[0][0] : pieces[-1][1]], gutter)):
                return pieces[0][0], pieces[0][0] + last
            columns = [
                piece
                for piece in pieces
                if _is_prose(*_sides(rows[slice(*piece)], gutter))
                or _drawn_apart(rows[slice(*piece)], gutter) == piece[1] - piece[0] > 5
            ]
            if columns:
                return columns[0][0], columns[-1][1]
        start = end
    return None


def _pieces(rows: Rows, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Divided where a wide gap runs across both sides, as under a heading or above the footnotes."""
    for number in range(start + 1, end):
        upper, lower = rows[number - 1][0], rows[number][0]
        if upper.y - lower.y > 2.8 * min(upper.size, lower.size) and not upper.table:
            yield start, number
            start = number
    yield start, end


def _drawn_apart(rows: Rows, gutter: float) -> int:
    """How many of the rows have one side drawn wholly before the other. Tables are drawn row by row."""
    left, right = _sides(rows, gutter)
    opening, count = min(line.order for line in right), len(rows)
    if min(line.order for line in left) < opening:  # the columns end where the drawing comes back to the left
        back = (n for n, row in enumerate(rows) if any(line.left < gutter and line.order > opening for line in row))
        count = next(back, count)
        if count < _LONG_CELL and _sides(rows[count:], gutter)[1]:
            return 0
        left, right = _sides(rows[:count], gutter)
    if (
        min(sum(len(row[0].table.rows) if row[0].table else 1 for row in level_rows(side)) for side in (left, right))
        < 2
    ):
        return 0
    first, second = sorted(([line.order for line in side] for side in (left, right)), key=min)
    if max(first) > min(second) or _pair_up(rows[:count], left, right, gutter):
        return 0
    return count


def _pair_up(rows: Rows, left: list[Line], right: list[Line], gutter: float) -> bool:
    """Whether the two sides are labels and their values, or a table that was drawn column by column."""
    shared = [row for row in rows if row[0].left < gutter <= row[-1].left]
    if len(shared) < 0.7 * len(rows):
        return False
    values = sum(line.is_field or Cell(line.text).is_value for line in right)
    labels = sum(line.text.endswith(":") for line in left)
    are_short = all(len(line.text) < 25 for line in left + right) and len(shared) == len(rows)
    return values * 3 > len(right) or labels * 2 > len(left) or are_short


def _is_prose(left: list[Line], right: list[Line]) -> bool:
    """Whether the text runs on from line to line on both sides. A last column may be too short to tell."""
    if reads_leftward(left + right):
        left, right = right, left
    return _runs_on(left) and (_runs_on(right) or _runs_on(_first_column(right)) or len(right) * 3 <= len(left))


def _first_column(lines: list[Line]) -> list[Line]:
    edge = min(line.left for line in lines)
    return [line for line in lines if line.left < edge + 3 * line.size]


def _runs_on(lines: list[Line]) -> bool:
    width = max(line.right for line in lines) - min(line.left for line in lines)
    if len(lines) < 2 or width < 8 * lines[0].size or sum(line.is_monospaced for line in lines) * 2 > len(lines):
        return False
    wrapped = sum(
        upper.right - upper.left > 0.65 * width
        and upper.y > lower.y
        and (upper.text.count(" ") > 1 or not upper.text.isascii())
        and (lower.text[:1].islower() or (lower.text[:1].isalpha() and not lower.text[:1].isupper()))
        for upper, lower in pairwise(lines)
    )
    return wrapped >= max(1, 0.3 * len(lines))
