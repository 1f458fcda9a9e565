"""In a dense table a gap between cells is hardly wider than a space. It is told by running on from row to row."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from recallq_workers.readers.pdf.page import CURRENCY_SIGNS, WIDE_GAP, Word, is_figure

_NARROW_GAP = 0.38
"""As a multiple of the type's size: more than a space, such as the one in `1 204`."""
_AFTER_NUMBER = 0.5
"""The least gap after the number of a line or a row."""
_FRACTION = re.compile(r"\d[.,]\d")


class _Gap(NamedTuple):
    row: list[Word]
    place: int
    before: Word
    after: Word

    @property
    def width(self) -> float:
        return (self.after.left - self.before.right) / self.after.size

    @property
    def parts_figures(self) -> bool:
        return is_figure(self.before.text) and (is_figure(self.after.text) or self.after.text in CURRENCY_SIGNS)

    @property
    def parts_cells(self) -> bool:
        if self.place == 1 and self.before.text.isdecimal() and self.width > _AFTER_NUMBER:
            return True
        return self.width > WIDE_GAP or (
            self.width > _NARROW_GAP and (is_figure(self.after.text) or self.parts_figures)
        )


def cell_starts(runs: list[list[Word]], is_monospaced: Callable[[Word], bool]) -> set[Word]:
    """The words that begin a cell, although their own line does not show it. Each run is on one baseline."""
    levels: defaultdict[int, list[Word]] = defaultdict(list)
    for run in runs:
        levels[round(max(run[:2], key=lambda word: word.size).y)] += run
    rows = [sorted(levels[y], key=lambda word: word.left) for y in sorted(levels, reverse=True)]
    starts: set[Word] = set()
    seen: set[Word] = set()
    for number, row in enumerate(rows):
        for place, (before, word) in enumerate(pairwise(row), 1):
            if before.text == "." or before.text.endswith(".."):  # dots that lead to a row's figures
                starts.update([word] if sum(is_figure(each.text) for each in row[place : place + 2]) == 2 else ())
            is_new = word.left - before.right > _NARROW_GAP * word.size and word not in seen
            if is_new and (gap := _Gap(row, place, before, word)).parts_cells:
                gaps = list(_gutter(rows, number, gap))
                seen.update(gap.after for gap in gaps)
                wide = sum(gap.width > _NARROW_GAP for gap in gaps)
                if wide > max(2, len(gaps) / 2) and 2 * sum(gap.parts_cells for gap in gaps) > wide:
                    starts.update(_starts_along(gaps, is_monospaced))
    return starts


def is_justified(words: list[Word], number: int) -> bool:
    """Whether the gap before this word is a space that was stretched, as the one beside it was."""
    gap = words[number].left - words[number - 1].right
    for first in (number - 2, number - 1):
        three = words[max(first, 0) : first + 3]
        if len(three) == 3 and gap < 3 * three[0].size and len({word.text for word in three}) == 3:
            are_equal = all(abs(b.left - a.right - gap) < 0.02 * gap for a, b in pairwise(three))
            if are_equal and any(word.text.isalpha() and word.text.islower() for word in three[1:]):
                return True
    return False


def _starts_along(gaps: list[_Gap], is_monospaced: Callable[[Word], bool]) -> Iterator[Word]:
    """A gutter may run on into a space of the text around the table."""
    has_figures = 2 * sum(is_figure(gap.before.text) or is_figure(gap.after.text) for gap in gaps) > len(gaps)
    for gap in gaps:
        if gap.width <= (0.15 if gap.parts_figures else _NARROW_GAP):
            continue
        if gap.width > 3 or (gap.width > WIDE_GAP and not is_justified(gap.row, gap.place)):
            continue  # its own line shows it
        if is_monospaced(gap.after):  # whose every space is wider than a narrow gap
            if gap.parts_figures and _FRACTION.search(gap.before.text) and _FRACTION.search(gap.after.text):
                yield gap.after
        elif (
            has_figures
            or not is_justified(gap.row, gap.place)
            or sum(abs(gap.after.left - each.after.left) < 0.3 for each in gaps) > 2
        ):
            yield gap.after


def _gutter(rows: list[list[Word]], number: int, gap: _Gap) -> Iterator[_Gap]:
    """The gap, and those below and above it through which one strip of white runs."""
    yield gap
    among_cells, size = (gap.before.right, gap.after.left), gap.after.size
    for onward in (range(number + 1, len(rows)), range(number - 1, -1, -1)):
        y, (left, right) = gap.after.y, among_cells
        for row in map(rows.__getitem__, onward):
            if abs(row[0].y - y) > 4 * size:
                break
            first, last = (bisect_right(row, x, key=lambda word: word.left) for x in (left, right))
            openings = {
                at: (
                    max(left, row[at - 1].right if at else -math.inf),
                    min(right, row[at].left if at < len(row) else right),
                )
                for at in range(first, last + 1)
            }
            at = max(openings, key=lambda at: openings[at][1] - openings[at][0])
            if openings[at][1] - openings[at][0] < 0.1 * size:
                break
            left, right = openings[at]
            if 0 < at < len(row):
                y = row[at].y
                yield (found := _Gap(row, at, row[at - 1], row[at]))
                among_cells = (left, right) if found.parts_cells else among_cells
