"""Tables whose borders are drawn. A border that is missing merges two cells."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import Box, Line, Rules, Table, level_rows, merged, reads_leftward
from recallq_workers.readers.pdf.table_rows import cell_of, mirrored, table_rows
from recallq_workers.readers.tables.cells import Cell, Row

GridPosition = tuple[int, int]
"""A row from the top, and a column."""

_NEAR = 3.0
_MAX_RULES = 400


def with_ruled_tables(lines: list[Line], rules: Rules, hyphens: Hyphens) -> list[Line]:
    """The lines, with each table in place of those that it holds."""
    for grid in _grids(rules):
        across = _distinct([*(rule.left for rule in grid.upright), *_ends((r.left, r.right) for r in grid.level)])
        down = _distinct([*(rule.top for rule in grid.level), *_ends((r.bottom, r.top) for r in grid.upright)])
        inside = {
            line: None
            for line in lines
            if across[0] < (line.left + line.right) / 2 < across[-1] and down[0] < line.y + line.size / 3 < down[-1]
        }
        if len(across) < 3 or len(inside) < 2 or any(line.table for line in inside):
            continue
        if rows := _rows(list(inside), grid, across, down[::-1], hyphens):
            first = max(inside, key=lambda line: line.y)
            table = Table(rows, list(pairwise(across)))
            lines = [line for line in lines if line not in inside]
            lines.append(Line("", across[0], across[-1], first.y, first.size, first.order, table=table))
    return lines


def _grids(rules: Rules) -> list[Rules]:
    """Rules that touch each other."""
    if not rules.upright or not rules.level:
        return []
    level = list(_continuous(rules.level))
    upright = [rule.turned(3) for rule in _continuous(rule.turned(1) for rule in rules.upright)]
    grids: list[Rules] = []
    for rule in upright if len(level) + len(upright) <= _MAX_RULES else ():
        grid = Rules([each for each in level if _touch(each, rule)], [rule])
        for other in [other for other in grids if not set(other.level).isdisjoint(grid.level)]:
            grids.remove(other)
            grid = Rules(list({*grid.level, *other.level}), grid.upright + other.upright)
        grids += [grid] if grid.level else []
    return grids


def _continuous(level: Iterable[Box]) -> Iterator[Box]:
    """Many programs draw each cell's border by itself."""
    rules = list(level)
    heights = _distinct(rule.top for rule in rules)
    current: Box | None = None
    for y, left, right in sorted((heights[bisect_right(heights, r.top) - 1], r.left, r.right) for r in rules):
        if current and current.top == y and left <= current.right + _NEAR:
            current = current._replace(right=max(right, current.right))
            continue
        if current:
            yield current
        current = Box(left, y, right, y)
    if current:
        yield current


def _touch(level: Box, upright: Box) -> bool:
    return level.left - _NEAR <= upright.left <= level.right + _NEAR and (
        upright.bottom - _NEAR <= level.top <= upright.top + _NEAR
    )


def _ends(spans: Iterable[tuple[float, float]]) -> tuple[float, float]:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


def _distinct(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _NEAR:
            kept.append(position)
    return kept


def _anchors(grid: Rules, across: list[float], down: list[float]) -> dict[GridPosition, GridPosition]:
    """For each place, the top left one of the cell that covers it."""
    uprights = [[rule for rule in grid.upright if abs(rule.left - x) <= _NEAR] for x in across]
    anchors: dict[GridPosition, GridPosition] = {}
    for row, (top, bottom) in enumerate(pairwise(down)):
        levels = [rule for rule in grid.level if abs(rule.top - top) <= _NEAR]
        for column, (left, right) in enumerate(pairwise(across)):
            if column and not any(rule.bottom < (top + bottom) / 2 < rule.top for rule in uprights[column]):
                anchors[row, column] = anchors[row, column - 1]
            elif row and not any(rule.left < (left + right) / 2 < rule.right for rule in levels):
                anchors[row, column] = anchors[row - 1, column]
            else:
                anchors[row, column] = row, column
    return anchors


def _rows(lines: list[Line], grid: Rules, across: list[float], down: list[float], hyphens: Hyphens) -> list[Row]:
    """Nothing, if the rules are those of a chart, or frame the columns of the page."""
    anchors, columns = _anchors(grid, across, down), list(pairwise(across))
    held: defaultdict[GridPosition, list[Line]] = defaultdict(list)
    bands: defaultdict[int, list[Line]] = defaultdict(list)
    for line in lines:
        band = sum(edge > line.y + line.size / 3 for edge in down[1:-1])
        bands[band].append(line)
        held[anchors[band, bisect_right(across, (line.left + line.right) / 2) - 1]].append(line)
    if len(held) < max(2, 0.15 * len(set(anchors.values()))):
        return []
    printed = {anchor: [merged(row) for row in level_rows(own)] for anchor, own in held.items()}
    if len(down) < 4 and len(columns) < 4 and sum(_is_running_text(own) for own in printed.values()) > 1:
        return []
    cells = {anchor: cell_of(own, hyphens) for anchor, own in printed.items()}
    is_leftward = reads_leftward(lines)
    rows: list[Row] = []
    for number in range(len(down) - 1):
        places = [anchors[number, column] for column in range(len(columns))]
        if _holds_several_rows([printed.get(at, []) for at in dict.fromkeys(places) if at[0] == number], len(down) - 1):
            rows += table_rows(level_rows(bands[number]), columns, (), hyphens)
        elif any(place in cells and place[0] == number for place in places):
            row = {
                column: cells[place]._replace(from_left=place[1] < column, from_above=place[0] < number)
                for column, place in enumerate(places)
                if place in cells
            }
            rows += mirrored([row], len(columns)) if is_leftward else [row]
    return rows


def _is_running_text(lines: list[Line]) -> bool:
    return len(lines) > 15 and sum(line.text[:1].islower() and len(line.text) > 30 for line in lines) * 2 > len(lines)


def _holds_several_rows(cells: list[list[Line]], bands: int) -> bool:
    """Some tables have borders between their columns, and none between their rows."""
    filled = [lines for lines in cells if lines]
    if len(filled) < 2 or len(filled[0]) < 2:
        return False
    figures = any(sum(Cell(line.text).is_value for line in lines) > max(1, len(lines) // 2) for lines in filled)
    starts = {round(line.y) for line in filled[0]} & {round(line.y) for line in filled[1] if not line.text[0].islower()}
    return figures or (bands <= 3 and len(starts) > 1) or (bands <= 3 and len(filled[0]) > 4)
