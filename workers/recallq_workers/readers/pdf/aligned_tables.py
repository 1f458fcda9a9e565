"""Tables without borders, which show only in how their cells line up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.page import Box, Columns, Line, Rows, Table, merged
from recallq_workers.readers.pdf.table_rows import table_rows
from recallq_workers.readers.tables.cells import Cell

_HEADER_LINES = 3
_MARKER = re.compile(r"[•◦▪●■○‣–*\uf0b7\uf0a7-]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\[\w{1,12}]")
_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)*\.?")


def with_tables(rows: Rows, level_rules: Sequence[Box], hyphens: Hyphens, continued: Columns) -> Iterator[Line]:
    """Each row as one line, or as a part of a table. `continued` has the columns of one that ended the last page."""
    rows = [_labels_joined(row) for row in rows]
    start = 0
    while start < len(rows):
        end, columns = _extent(rows, start)
        run = rows[start:end]
        goes_on = not start and len(columns) > 1 and placed_in(columns, continued) is not None
        is_last_header = start == len(rows) - 1 and len(columns) > 2 and all(line.is_bold for line in run[0])
        if goes_on or is_last_header or _is_table(run, columns):
            table = Table(table_rows(run, columns, level_rules, hyphens), columns)
            yield Line("", columns[0][0], columns[-1][1], run[0][0].y, run[0][0].size, table=table)
            start = end
        else:
            yield merged(rows[start])
            start += 1


def placed_in(columns: Columns, others: Columns) -> list[int] | None:
    """For each column, the one of the others that it lies under, if they all have one of their own."""
    found = [_overlapped(others, *column) for column in columns]
    places = [each[0] for each in found if len(each) == 1]
    return places if len(set(places)) == len(columns) else None


def _labels_joined(row: list[Line]) -> list[Line]:
    """A bullet, a tick or a label goes with the text after it."""
    if len(row) == 1:
        return row
    joined = [row[0]]
    for line in row[1:]:
        last = joined[-1]
        is_near = line.left - last.right < 4 * line.size
        is_number = len(row) == 2 and line.is_bold and _SECTION_NUMBER.fullmatch(last.text)
        is_marker = len(joined) == 1 and (is_number or (len(row) == 2 and _MARKER.fullmatch(last.text)))
        is_label = last.text.endswith(":") and not line.text.endswith(":")
        if is_label or (is_near and (is_marker or (last.is_field and last.text in ("[x]", "[ ]")))):
            joined[-1] = merged([last, line])
        else:
            joined.append(line)
    return joined


def _overlapped(columns: Columns, left: float, right: float) -> list[int]:
    return [number for number, column in enumerate(columns) if left < column[1] and column[0] < right]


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
        if not (columns := _widened(columns, row, may_divide=is_near_top and number <= end + 1 and len(row) > 1)):
            break
        step = max(step, gap)
        # A line by itself in the first column may be the text that follows the table.
        if len(row) > 1 or (number == end and (row[0].left >= columns[0][1] or _wraps(row[0], gap))):
            end, kept = number + 1, columns
        elif number > end + 1:
            break
    return end, _under_their_names(kept, rows[start:end])


def _widened(columns: Columns, row: list[Line], *, may_divide: bool) -> Columns:
    """With room for this row, or none if it does not fit. A header may span what turns out to be several columns."""
    places = [_overlapped(columns, line.left, line.right) for line in row]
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
            for place in _overlapped(columns, line.left, line.right):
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
        return len(full[0]) == len(full[1]) == len(columns) and (has_figures or (aligned == len(lines) > 2))
    return aligned > 0.5 * len(lines) or has_figures
