"""What stands on a page. Lengths are in points; `y` rises, on the page turned so that its text is level."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeVar

from recallq_workers.readers.tables.cells import Cell, Row

T = TypeVar("T")
Columns = list[tuple[float, float]]
"""The left and right edge of each."""

WIDE_GAP = 0.9
"""As a multiple of the type's size. A space is about 0.3 of it, and 0.6 in code."""
CURRENCY_SIGNS = frozenset("$€£¥₹₩₽")
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def turned(self, quarters: int) -> "Box":
        """Clockwise, which levels text that is drawn so many quarter turns anticlockwise."""
        box = self
        for _ in range(quarters):
            box = Box(box.bottom, -box.right, box.top, -box.left)
        return box


@dataclass(slots=True, eq=False)
class Word:
    text: str
    left: float
    right: float
    y: float
    """Of its baseline."""
    size: float
    index: int
    """Of its first character, in the order of drawing."""


@dataclass(slots=True)
class Table:
    rows: list[Row]
    columns: Columns
    is_unclear: bool = False
    """Its rows are only its lines of print, and none of them may be taken for a header."""
    lacks_header_line: bool = False
    """A line above it that may be a part of its header could not be placed."""


@dataclass(slots=True, eq=False)
class Line:
    """Words on one baseline with no wide gap among them; or a whole table, at the height of its first row."""

    text: str
    left: float
    right: float
    y: float
    size: float
    order: int = 0
    is_bold: bool = False
    is_monospaced: bool = False
    is_field: bool = False
    table: Table | None = None


Rows = list[list[Line]]


@dataclass(slots=True)
class Rules:
    """Straight lines that are drawn, each as a box without width or without height."""

    level: list[Box] = field(default_factory=list)
    upright: list[Box] = field(default_factory=list)


@dataclass(slots=True)
class Page:
    lines: list[Line]
    box: Box
    rules: Rules = field(default_factory=Rules)
    notes: list[str] = field(default_factory=list)
    """Comments, and text that runs in another direction."""
    bookmarks: list[tuple[int, str]] = field(default_factory=list)
    """The level and title of each entry of the outline that leads here."""
    is_ocr: bool = False


def is_figure(text: str) -> bool:
    """A value, or the dash that stands for none."""
    return text in ("-", "–", "—") or Cell(text).is_value


def overlapped(columns: Columns, left: float, right: float) -> list[int]:
    return [number for number, column in enumerate(columns) if left < column[1] and column[0] < right]


def level_rows(lines: Iterable[Line]) -> Rows:
    """The lines that stand side by side, from the top down and each from left to right."""
    rows: Rows = []
    for line in sorted(lines, key=lambda line: -line.y):
        first = rows[-1][0] if rows else None
        if first and first.y - line.y < 0.45 * max(first.size, line.size) and not (first.table or line.table):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) if len(row) > 1 else row for row in rows]


def reads_leftward(lines: Iterable[Line]) -> bool:
    text = "".join(line.text for line in lines)
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) * 3 > len(text)


def leftward_order(from_the_right: Iterable[T], runs_rightward: Callable[[T], object]) -> list[T]:
    """Numbers and Latin words within Arabic or Hebrew are still read from the left."""
    runs = groupby(from_the_right, key=lambda each: bool(runs_rightward(each)))
    return [each for is_rightward, run in runs for each in (reversed(list(run)) if is_rightward else run)]


def merged(row: list[Line]) -> Line:
    """Code keeps the width of its gaps."""
    if len(row) == 1:
        return row[0]
    is_code, longest = all(line.is_monospaced for line in row), max(row, key=lambda line: len(line.text))
    text = row[0].text
    for line in row[1:]:
        column = round((line.left - row[0].left) / character_width(longest)) if is_code else 0
        text = f"{text.ljust(min(column, 200) - 1)} {line.text}"
    if reads_leftward(row):
        text = " ".join(line.text for line in reversed(row))
    is_bold, is_field = all(line.is_bold for line in row), any(line.is_field for line in row)
    return Line(text, row[0].left, row[-1].right, longest.y, longest.size, row[0].order, is_bold, is_code, is_field)


def character_width(line: Line) -> float:
    return max((line.right - line.left) / len(line.text), 1)
