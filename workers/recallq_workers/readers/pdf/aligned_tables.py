"""Tables without borders, which show only in how their cells line up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile

from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import (
    Box,
    Columns,
    Line,
    Rows,
    Table,
    is_figure,
    merged,
    overlapped,
    reads_leftward,
)
from recallq_workers.readers.pdf.table_heads import MAX_LINES, Head, fullest_line
from recallq_workers.readers.pdf.table_rows import labels_joined, mirrored, table_rows
from recallq_workers.readers.tables.cells import Cell, plain_row
from recallq_workers.readers.tables.headers import could_be_header, refines

_HEADER_LINES = 3
_FIGURES = re.compile(r"(?:\(?[-−]?\d+(?:[.,]\d+)+[%)]?(?: |$)){2,}")


def with_tables(rows: Rows, level_rules: Sequence[Box], hyphens: Hyphens, continued: Columns) -> Iterator[Line]:
    """Each row as one line, or as a part of a table. `continued` has the columns of one that ended the last page."""
    rows = [labels_joined(row) for row in rows]
    start = done = 0
    while start < len(rows):
        first = start + (fullest_line(_close_rows(rows, start), level_rules) if len(rows[start]) > 1 else 0)
        end, columns = _extent(rows, first)
        if first > start and not _is_table(rows[first:end], columns):
            first, (end, columns) = start, _extent(rows, start)
        run = rows[first:end]
        goes_on = not start and len(columns) > 1 and placed_in(columns, continued) is not None
        is_last_header = start == len(rows) - 1 and len(columns) > 2 and all(line.is_bold for line in run[0])
        if goes_on or is_last_header or _is_table(run, columns):
            table, taken = _table(run, columns, rows[done:first], level_rules, hyphens)
            yield from map(merged, rows[done : first - taken])
            top = rows[first - taken][0]
            yield Line("", columns[0][0], columns[-1][1], top.y, run[0][0].size, top.order, table=table)
            start = done = end
        else:
            start += 1
    yield from map(merged, rows[done:])


def _close_rows(rows: Rows, start: int) -> Rows:
    pairs = pairwise(rows[start : start + MAX_LINES + 1])
    close = takewhile(lambda pair: pair[0][0].y - pair[1][0].y < 3.2 * pair[1][0].size and not pair[1][0].table, pairs)
    return [rows[start], *(lower for _, lower in close)]


def _table(run: Rows, columns: Columns, above: Rows, level_rules: Sequence[Box], hyphens: Hyphens) -> tuple[Table, int]:
    """The table, and how many of the rows above it are a part of its header."""
    rows = table_rows(run, columns, level_rules, hyphens)
    names, body = rows[0], rows[1:]
    taken, has_more, is_clear = 0, False, not any(_are_jumbled(row, columns) for row in run)
    if body and could_be_header(names):
        figures = [is_figure(cell.text) for row in body for column, cell in row.items() if column]
        head = Head(names, columns, run, sum(figures) > 0.8 * len(figures))
        taken = head.take(above, level_rules)
        rows[0] = dict(sorted(names.items()))
        if taken < len(above):
            upper, top = [*above, run[0]][-taken - 2 :][:2]
            has_more = columns[0][1] < upper[-1].left < columns[-1][1] and head.may_belong(upper, top)
        # Names that repeat say nothing without the line above them.
        repeats = len({cell.text for cell in names.values()}) < len(names) and (taken > 0 or has_more)
        spans = any(len(places := overlapped(columns, e.left, e.right)) > 1 and places - names.keys() for e in run[0])
        is_sparse = 0 < 2 * len(names.keys() - {0}) < len(body[0]) > 3
        is_clear &= not (repeats or spans or is_sparse)
    if body and body[0].keys() - names.keys() and refines(names, body[0], body[1:]):
        is_clear = False  # its header has a further level, which was not found
    if not is_clear:
        printed = [row[::-1] if reads_leftward(row) else row for row in above[len(above) - taken :] + run]
        return Table([plain_row(line.text for line in row) for row in printed], columns, is_unclear=True), taken
    return Table(
        mirrored(rows, len(columns)) if reads_leftward(chain(*run)) else rows, columns, lacks_header_line=has_more
    ), taken


def _are_jumbled(row: list[Line], columns: Columns) -> bool:
    """Whether several of its figures fall into one column."""
    places = [overlapped(columns, line.left, line.right)[0] for line in row if is_figure(line.text)]
    return len(set(places)) < len(places) or any(_FIGURES.fullmatch(line.text) for line in row)


def placed_in(columns: Columns, others: Columns) -> list[int] | None:
    """For each column, the one of the others that it lies under, if they all have one of their own."""
    found = [overlapped(others, *column) for column in columns]
    places = [each[0] for each in found if len(each) == 1]
    return places if len(set(places)) == len(columns) else None


def _extent(rows: Rows, start: int) -> tuple[int, Columns]:
    """How far down the rows keep to the same columns, and those columns."""
    if len(rows[start]) < 2 or all(line.is_monospaced for line in rows[start]):
        return start + 1, []
    columns = kept = [(line.left, line.right) for line in rows[start]]
    end, step = start + 1, 0.0
    for number in range(start + 1, len(rows)):
        row, above = rows[number], rows[number - 1][0]
        gap, is_near_top = above.y - row[0].y, number < start + _HEADER_LINES
        if (
            row[0].table
            or row[0].size > 1.2 * above.size
            or gap > max((3.2 if is_near_top else 2.3) * above.size, 1.6 * step)
        ):
            break
        if number > end and len(row) > 1 and not _has_figures(row):
            places = {tuple(overlapped(kept, line.left, line.right)) for line in row}
            if _has_figures(rows[end - 1]) or () in places or len(places) < len(row):
                break  # a caption, and then the header of another table
        if _is_section(row, rows[number + 1 : number + 2], columns):
            continue
        if not (columns := _widened(columns, row, may_divide=is_near_top and number <= end + 1 and len(row) > 1)):
            break
        step = max(step, gap)
        # A line by itself in the first column may be the text that follows the table.
        if len(row) > 1 or (number == end and (row[0].left >= columns[0][1] or _wraps(row[0], gap))):
            end, kept = number + 1, columns
        elif number > end + 1:
            break
    return end, _under_their_names(kept, rows[start:end])


def _has_figures(row: list[Line]) -> bool:
    return any(is_figure(line.text) for line in row)


def _is_section(row: list[Line], following: Rows, columns: Columns) -> bool:
    """A long label that runs on over the figures' columns, which go on below it."""
    if (
        len(row) > 1
        or len(columns) < 3
        or not following
        or overlapped(columns, row[0].left, row[0].right)[:2] != [0, 1]
    ):
        return False
    figures = sum(is_figure(line.text) for line in following[0])
    return 2 * figures >= len(columns) and len(_widened(columns, following[0], may_divide=False)) == len(columns)


def _widened(columns: Columns, row: list[Line], *, may_divide: bool) -> Columns:
    """With room for this row, or none if it does not fit. A header may span what turns out to be several columns."""
    places = [overlapped(columns, line.left, line.right) for line in row]
    if any(len(place) > 1 for place in places):
        return []
    shared = Counter(place[0] for place in places if place)
    divided = {number for number, count in shared.items() if count > 1 and may_divide}
    widened, added = list(columns), []
    for line, place in zip(row, places, strict=True):
        if place and place[0] not in divided:
            widened[place[0]] = min(widened[place[0]][0], line.left), max(widened[place[0]][1], line.right)
        else:
            added.append((line.left, line.right))
    return sorted(added + [column for number, column in enumerate(widened) if number not in divided])


def _under_their_names(columns: Columns, rows: Rows) -> Columns:
    """A name that is centred, over figures that are set to the right, seems to be a column of its own."""
    used: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for line in row:
            for place in overlapped(columns, line.left, line.right)[: 1 if len(row) == 1 else None]:
                used[place].add(number)
    columns, top = list(columns), min(_HEADER_LINES, len(rows) - 1)
    for level in reversed(range(top)):
        at = 0
        while at < len(columns):
            free = [n for n in (at - 1, at + 1) if 0 <= n < len(columns) and used[n].isdisjoint(used[at])]
            if max(used[at], default=-1) == level and (free := [n for n in free if max(used[n], default=-1) > level]):
                first = min(
                    at, min(free, key=lambda n: max(columns[n][0] - columns[at][1], columns[at][0] - columns[n][1]))
                )
                columns[first : first + 2] = [(columns[first][0], columns[first + 1][1])]
                used[first : first + 2] = [used[first] | used[first + 1]]
            else:
                at += 1
    return columns


def _wraps(line: Line, gap: float) -> bool:
    return gap < 1.35 * line.size and not line.text[:1].isupper()


def _is_table(rows: Rows, columns: Columns) -> bool:
    """The wide spaces of justified text do not line up."""
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2 or len(columns) < 2:
        return False
    lines = [line for row in full for line in row[1:]]
    edges = [(round(line.left / 2), round(line.right / 2), round((line.left + line.right) / 4)) for line in lines]
    counts = Counter(mark for each in edges for mark in enumerate(each))
    aligned = sum(any(counts[mark] > 1 for mark in enumerate(each)) for each in edges)
    has_figures = sum(Cell(line.text).is_value for line in lines) * 3 > len(lines)
    if len(full) == 2:
        names = len(full[0]) + (has_figures and len(columns) > 3 and full[0][0].left > columns[0][1])
        return names == len(full[1]) == len(columns) and (has_figures or (aligned == len(lines) > 2))
    return aligned > 0.5 * len(lines) or has_figures
