"""Tables whose borders are drawn. A border that is missing merges two cells."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise

from recallq_workers.readers.pdf.aligned_tables import with_tables
from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import Box, Line, Rules, Table, is_figure, level_rows, merged, reads_leftward
from recallq_workers.readers.pdf.rules import NEAR, continuous, distinct
from recallq_workers.readers.pdf.table_heads import MAX_LINES
from recallq_workers.readers.pdf.table_rows import cell_of, labels_joined, mirrored, table_rows
from recallq_workers.readers.tables.cells import Cell, Row

GridPosition = tuple[int, int]
"""A row from the top, and a column."""

_MAX_RULES = 400


def with_ruled_tables(lines: list[Line], rules: Rules, hyphens: Hyphens) -> list[Line]:
    """The lines, with each table in place of those that it holds."""
    for grid in _grids(rules):
        across = distinct([*(rule.left for rule in grid.upright), *_ends((r.left, r.right) for r in grid.level)])
        down = distinct([*(rule.top for rule in grid.level), *_ends((r.bottom, r.top) for r in grid.upright)])
        inside = {
            line: None
            for line in lines
            if across[0] < (line.left + line.right) / 2 < across[-1] and down[0] < line.y + line.size / 3 < down[-1]
        }
        if len(across) < 3 or len(inside) < 2 or any(line.table for line in inside):
            continue
        if _is_only_a_header(list(inside), lines, Box(across[0], down[0], across[-1], down[-1])):
            continue
        down = sorted([*down, *_unruled_edges(grid, down, list(inside))], reverse=True)
        anchors = _anchors(grid, across, down)
        cells = {line: anchors[_position(line, across, down)] for line in inside}
        found = _by_alignment(list(inside), rules, hyphens) if _divide_only_groups(cells) else []
        if not found and (rows := _rows(cells, anchors, across, down, hyphens)):
            first, table = max(inside, key=lambda line: line.y), Table(rows, list(pairwise(across)))
            found = [Line("", across[0], across[-1], first.y, first.size, first.order, table=table)]
        if found:
            lines = [line for line in lines if line not in inside] + found
    return lines


def _grids(rules: Rules) -> list[Rules]:
    """Rules that touch each other."""
    if not rules.upright or not rules.level:
        return []
    level = list(continuous(rules.level))
    upright = [rule.turned(3) for rule in continuous(rule.turned(1) for rule in rules.upright)]
    grids: list[Rules] = []
    for rule in upright if len(level) + len(upright) <= _MAX_RULES else ():
        grid = Rules([each for each in level if _touch(each, rule)], [rule])
        for other in [other for other in grids if not set(other.level).isdisjoint(grid.level)]:
            grids.remove(other)
            grid = Rules(list({*grid.level, *other.level}), grid.upright + other.upright)
        grids += [grid] if grid.level else []
    return grids


def _touch(level: Box, upright: Box) -> bool:
    return level.left - NEAR <= upright.left <= level.right + NEAR and (
        upright.bottom - NEAR <= level.top <= upright.top + NEAR
    )


def _ends(spans: Iterable[tuple[float, float]]) -> tuple[float, float]:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


def _is_only_a_header(inside: list[Line], lines: list[Line], box: Box) -> bool:
    """Some tables have borders around their names, and none between their figures."""
    if any(is_figure(line.text) for line in inside) or len(level_rows(inside)) > MAX_LINES:
        return False
    near = (line for line in lines if 0 < box.bottom - line.y < 2 * line.size and box.left < line.left < box.right)
    return any(len(row) > 1 and any(is_figure(line.text) for line in row) for row in level_rows(near))


def _unruled_edges(grid: Rules, down: list[float], lines: list[Line]) -> list[float]:
    """Where borders begin between two rules, as they do under a name that spans their columns, a row begins too."""
    ends = distinct(y for rule in grid.upright for y in (rule.bottom, rule.top))
    return [
        y
        for y in ends
        if all(abs(y - edge) > 2 * NEAR for edge in down)
        if any(y < line.y < min((edge for edge in down if edge > y), default=y) for line in lines)
    ]


def _anchors(grid: Rules, across: list[float], down: list[float]) -> dict[GridPosition, GridPosition]:
    """For each place, the top left one of the cell that covers it. Every cell is a rectangle."""
    uprights = [[rule for rule in grid.upright if abs(rule.left - x) <= NEAR] for x in across]
    anchors: dict[GridPosition, GridPosition] = {}
    above: list[range] = []
    for row, (top, bottom) in enumerate(pairwise(down)):
        levels = [rule for rule in grid.level if abs(rule.top - top) <= NEAR]
        inner = range(1, len(across) - 1)
        borders = [n for n in inner if any(rule.bottom < (top + bottom) / 2 < rule.top for rule in uprights[n])]
        cells = [range(*edges) for edges in pairwise([0, *borders, len(across) - 1])]
        for cell in cells:
            middle = (across[cell.start] + across[cell.start + 1]) / 2
            is_open = cell in above and not any(rule.left < middle < rule.right for rule in levels)
            anchors |= {(row, n): anchors[row - 1, n] if is_open else (row, cell.start) for n in cell}
        above = cells
    return anchors


def _position(line: Line, across: list[float], down: list[float]) -> GridPosition:
    row = sum(edge > line.y + line.size / 3 for edge in down[1:-1])
    return row, bisect_right(across, (line.left + line.right) / 2) - 1


def _rows(
    lines: dict[Line, GridPosition],
    anchors: dict[GridPosition, GridPosition],
    across: list[float],
    down: list[float],
    hyphens: Hyphens,
) -> list[Row]:
    """Nothing, if the rules are those of a chart, or frame the columns of the page. Each line comes with its cell."""
    columns = list(pairwise(across))
    held: defaultdict[GridPosition, list[Line]] = defaultdict(list)
    bands: defaultdict[int, list[Line]] = defaultdict(list)
    for line, anchor in lines.items():
        bands[_position(line, across, down)[0]].append(line)
        held[anchor].append(line)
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
            several = table_rows(level_rows(bands[number]), columns, (), hyphens)
            rows += mirrored(several, len(columns)) if is_leftward else several
        elif any(place in cells and place[0] == number for place in places):
            row = {
                column: cells[place]._replace(from_left=place[1] < column, from_above=place[0] < number)
                for column, place in enumerate(places)
                if place in cells
            }
            rows += mirrored([row], len(columns)) if is_leftward else [row]
    return rows


def _divide_only_groups(cells: dict[Line, GridPosition]) -> bool:
    """Whether most rows have several values between two borders. How these line up then tells more than the rules."""
    rows = [row for row in level_rows(cells) if len(row) > 1]
    crowded = sum(
        any(
            sum(not line.is_field for line in labels_joined(list(own))) > 1
            for _, own in groupby(row, key=cells.__getitem__)
        )
        for row in rows
    )
    return crowded > 1 and 2 * crowded >= len(rows)


def _by_alignment(lines: list[Line], rules: Rules, hyphens: Hyphens) -> list[Line]:
    """What to put in place of the lines. Nothing if they are words that do not line up, as in justified cells."""
    printed = level_rows(lines)
    found = list(with_tables(printed, rules.level, hyphens, []))
    if 3 * sum(is_figure(line.text) for line in lines) > len(lines):
        return found if 3 * sum(not line.table for line in found) < len(printed) else lines
    return found if len(found) == 1 and found[0].table and not found[0].table.is_unclear else []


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
