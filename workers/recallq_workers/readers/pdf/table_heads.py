"""A header of several lines of print, in which a name may stand over a group of columns.

Its fullest line names the single columns. Each line above is added to those names only where its place is evident.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import attrgetter

from recallq_workers.readers.pdf.page import Box, Columns, Line, Rows, is_figure, overlapped
from recallq_workers.readers.pdf.rules import continuous
from recallq_workers.readers.tables.cells import Cell, Row

MAX_LINES = 6
_NO_NAME = re.compile(r"(?:table|tab\.|figure|fig\.) ?\S*\d.*|.{70,}|.*\w{5}[.:]", re.IGNORECASE)
"""A caption, or the end of the text before the table."""
_OFF_CENTRE = 0.3
"""How far a name may stand from the middle of its group, in columns. One column more moves the middle by a half."""

Places = list[range]
"""The columns of each name in a line of print."""


def fullest_line(rows: Rows, level_rules: Sequence[Box]) -> int:
    """Which of the rows names the single columns: the first, unless something shows that a later one is no data."""
    top = list(takewhile(lambda row: not any(is_figure(line.text) for line in row), rows[:MAX_LINES]))
    if len(top) < 2 or len(rows) < 3:
        return 0
    first_column = rows[min(len(top), len(rows) - 1)][0]
    number = max(range(len(top)), key=lambda n: sum(line.left > first_column.right for line in top[n]))
    if not number or number + 1 == len(rows):
        return 0
    in_first = [row[0] for row in top[:number] if row[0].left < first_column.right]
    if sum(not line.text[0].islower() for line in in_first) > 1:  # the rows of another table
        return 0
    names, below = top[number], rows[number + 1]
    figures = [line for row in rows[len(top) : len(top) + 1] for line in row if is_figure(line.text)]
    is_over_figures = len(top) - number < 4 and 2 * len(figures) >= len(names) - 1 and bool(figures)
    is_bold = all(line.is_bold for line in names) and not all(line.is_bold for line in below)
    texts = [line.text for line in names]
    repeats = any(a != b and (a, b) in pairwise(texts[at + 1 :]) for at, (a, b) in enumerate(pairwise(texts)))
    ruled = [
        any(lower[0].y < rule.top < upper[0].y and rule.left < first_column.right for rule in level_rules)
        for upper, lower in pairwise(rows[: number + 2])
    ]
    return number if is_over_figures or is_bold or repeats or ruled[-1] > any(ruled[:-1]) else 0


@dataclass(slots=True)
class Head:
    names: Row
    columns: Columns
    rows: Rows
    """The table's lines of print, from the one that names the single columns."""
    has_only_figures: bool
    """In the columns after the first."""

    def take(self, above: Rows, level_rules: Sequence[Box]) -> int:
        """Adds the lines above to the names, from the last one up, and gives how many it could place."""
        below, left, right = self.rows[0], self.columns[0][0], self.columns[-1][1]
        rules = [rule for rule in continuous(level_rules) if rule.left < right and left < rule.right] if above else []
        for taken, row in enumerate(reversed(above[-MAX_LINES:])):
            if not (places := self._places(row, below, rules)):
                return taken
            for line, columns in zip(row, places, strict=True):
                for column in columns:
                    cell = self.names.get(column, Cell("", is_bold=line.is_bold))
                    self.names[column] = cell._replace(text=f"{line.text} {cell.text}".strip())
            below = row
        return min(len(above), MAX_LINES)

    def may_belong(self, row: list[Line], below: list[Line]) -> bool:
        size = self.rows[0][0].size
        return not (row[0].table or row[0].y - below[0].y > 3.2 * size or any(_cannot_name(e, size) for e in row))

    def _places(self, row: list[Line], below: list[Line], rules: list[Box]) -> Places:
        if not self.may_belong(row, below):
            return []
        size, step = self.rows[0][0].size, row[0].y - below[0].y
        is_close = step < 1.4 * size
        under = [rule for rule in rules if below[0].y < rule.top < row[0].y]
        over_all = [rule.top - row[0].y for rule in rules if rule.left < self.columns[0][1]]
        if len(row) == 1 and any(-step < d < 0 for d in over_all) and not any(0 < d < 3 * size for d in over_all):
            # Above the table's top rule, only a name that is not centred on the whole table is no title.
            is_title = abs(self.columns[0][0] + self.columns[-1][1] - 2 * _middle(row[0])) < 2 * size
            return [] if is_title else self._by_middles(row)
        stub = [range(1)] * (self._own(row[0]) == range(1) and self._repeating()[:1] != [0])
        if not (lines := row[len(stub) :]):
            return stub if is_close and not self.names.get(0, Cell("")).text[:1].isupper() else []
        own = [self._own(line) for line in lines]
        may_wrap = step < 1.7 * size and all(len(columns) == 1 for columns in own)
        if ruled := self._by_rules(lines, under):
            return stub + ruled
        if may_wrap and all(self._goes_on(columns[0]) for columns in own):
            return stub + own
        if repeating := self._by_repetition(lines):
            is_whole = sum(map(len, repeating)) >= len(self.columns) - 1
            return stub + (repeating if is_whole else self._by_middles(lines) or repeating)
        if may_wrap and all(self._is_flush(line, alone=is_close and len(lines) == 1) for line in lines):
            return stub + own
        places = self._by_middles(lines)
        return places and stub + places

    def _own(self, line: Line) -> range:
        columns = overlapped(self.columns, line.left, line.right)
        return range(columns[0], columns[-1] + 1) if columns else range(0)

    def _goes_on(self, column: int) -> bool:
        """Its name begins in the middle of a phrase."""
        has_capitals = any(cell.text[:1].isupper() for at, cell in self.names.items() if at)
        return column not in self.names or (has_capitals and self.names[column].text[:1].islower())

    def _is_flush(self, line: Line, *, alone: bool) -> bool:
        """With a name below, as a name's first line is. Two names that are centred may as well span groups."""
        shifts = [(line.left - name.left, line.right - name.right) for name in self.rows[0]]
        return any(abs(left) < 0.7 or abs(right) < 0.7 or (alone and abs(left + right) < 1.4) for left, right in shifts)

    def _by_rules(self, lines: list[Line], under: list[Box]) -> Places:
        """A short rule under a name shows how far it reaches."""
        places = []
        for line in lines:
            own = [r for r in under if [each for each in lines if r.left < _middle(each) < r.right] == [line]]
            columns = [n for n, (a, b) in enumerate(self.columns) if own and own[0].left < (a + b) / 2 < own[0].right]
            places.append(range(columns[0], columns[-1] + 1) if 0 < len(columns) < len(self.columns) else range(0))
        if not any(places):
            return []
        places = [columns or self._own(line) for columns, line in zip(places, lines, strict=True)]
        return places if all(places) else []

    def _repeating(self) -> list[int]:
        """The columns that have the first name that recurs."""
        texts = [self.names[n].text if n in self.names else str(n) for n in range(len(self.columns))]
        first = next((text for text in texts if texts.count(text) > 1), None)
        return [column for column, text in enumerate(texts) if text == first]

    def _by_repetition(self, lines: list[Line]) -> Places:
        """Where the names below repeat, each round of them is a group."""
        if not (starts := self._repeating()):
            return []
        groups = [range(*each) for each in pairwise([*starts, min(2 * starts[-1] - starts[-2], len(self.columns))])]
        if len({tuple(self.names[n].text for n in group if n in self.names) for group in groups}) > 1:
            return []
        places = [
            next(
                (g for g in groups if self._holds(g, line)),
                self._own(line) if self._is_flush(line, alone=True) else range(0),
            )
            for line in lines
        ]
        return places if all(places) and [each for each in places if each in groups] == groups else []

    def _holds(self, group: range, line: Line) -> bool:
        before = self.columns[group[0] - 1][1] if group[0] else line.left
        after = self.columns[group.stop][0] if group.stop < len(self.columns) else self.columns[-1][1] + line.size
        return before < _middle(line) < after and line.left < self.columns[group[-1]][1]

    def _by_middles(self, lines: list[Line]) -> Places:
        """Groups that lie side by side, each with its name over its middle."""
        cells, count = self._cells(), len(self.columns)
        has_labels = not all(is_figure(row[0].text) for row in self.rows[1:]) or len(lines) == 1
        found = [places for first in range(has_labels, count) if (places := self._tiled(lines, cells, first))]
        if len(lines) > 1:
            # Names that are set to the left do not show how far they reach.
            is_left = [any(abs(line.left - left) < 0.7 for left, _ in self.columns) for line in lines]
            are_narrow = [
                self._is_flush(line, alone=True) and not left for line, left in zip(lines, is_left, strict=True)
            ]
            sound = [
                places for places in found if all(len(e) > 1 or ok for e, ok in zip(places, are_narrow, strict=True))
            ]
            return [] if all(is_left) else max(sound, key=lambda places: sum(map(len, places)), default=[])
        # One name is over the middle of several groups. Only the narrowest is sure, unless all columns are alike.
        shifts = {group: abs(cells[group[0]][0] + cells[group[-1]][1] - 2 * _middle(lines[0])) for [group] in found}
        groups = [
            group for group in shifts if len(group) > 1 and shifts[group] < min(shifts.values()) + 2 * lines[0].size
        ]
        if range(1, count) in groups and self.has_only_figures:
            return [range(1, count)]
        return groups[-1:] if groups and groups[-1] == found[-1][0] else []

    def _cells(self) -> Columns:
        """The columns with their empty room, which lies left of what is set to the right."""
        body = [line for row in self.rows[1:30] if len(row) > 1 for line in row[1:]]
        lean = 0
        for lines in (body, body + self.rows[0][1:]):  # the names tell, where the figures are all of one width
            rights, lefts = ({round(edge(line)) for line in lines} for edge in map(attrgetter, ("right", "left")))
            middles = {round(_middle(line)) for line in lines}
            if not lean and min(len(rights), len(lefts)) < len(middles):
                lean = 1 if len(rights) < len(lefts) else -1
        gaps = [after[0] - before[1] for before, after in pairwise(self.columns)]
        spare = [max(gap - min(*gaps, 1.3 * self.rows[0][0].size), 0) for gap in gaps]
        if lean > 0:  # the first column is set to the left, and has some of the first gap
            rooms = [0, min(spare[:2]), *spare[1:]]
            return [(left - room, right) for (left, right), room in zip(self.columns, rooms, strict=True)]
        rooms = [room * (lean < 0) for room in (*spare, spare[-1])]
        return [(left, right + room) for (left, right), room in zip(self.columns, rooms, strict=True)]

    def _tiled(self, lines: list[Line], columns: Columns, first: int) -> Places:
        places = []
        pitch = (columns[-1][1] - columns[1][0]) / (len(columns) - 1)
        for line in lines:
            shifts = {
                n: abs(columns[first][0] + columns[n][1] - 2 * _middle(line)) / 2 for n in range(first, len(columns))
            }
            last = min(shifts, key=shifts.__getitem__, default=None)
            if (
                last is None
                or shifts[last] > _OFF_CENTRE * pitch
                or not set(self._own(line)) <= {*range(first, last + 1)}
            ):
                return []
            places.append(range(first, last + 1))
            first = last + 1
        return places


def _middle(line: Line) -> float:
    return (line.left + line.right) / 2


def _cannot_name(line: Line, size: float) -> bool:
    return line.size > 1.25 * size or line.is_field or is_figure(line.text) or bool(_NO_NAME.fullmatch(line.text))
