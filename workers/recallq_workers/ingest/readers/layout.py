"""Headings and paragraphs from lines on pages, without running heads and tables of contents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from recallq_workers.ingest.readers.draft import Draft

_MARGIN = 0.12
"""The share of a page's height, at each end, in which a running head may stand."""
_HEADING_SCALE = 1.15
_LEADERS = re.compile(r"(?:\.{5}| \. \.)\s*(?:\d+(?:, \d+)*|[ivxl]+)$")
_PAGE_NUMBER = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})(?: ?(?:/|of) ?\d+)?\W*$")
_ITEM = re.compile(r"[•◦▪●■–*-] |\(?\d{1,2}[.)] ")
_NUMBERING = re.compile(r"(?:chapter|appendix|part)?[\divx]*[a-z]?\d*")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    top: float
    """The baseline of its first character, up from the foot of the page."""
    bottom: float
    """That of its last. It is lower if the line was joined to the next at a hyphen."""
    size: float


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    height: float
    bookmarks: list[tuple[int, str]]
    """The level and title of each entry of the outline that leads here."""


def write_pages(draft: Draft, pages: Sequence[Page]) -> None:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size >= body * _HEADING_SCALE), reverse=True)
    levels = {size: level for level, size in enumerate(larger, 1)}
    leading = _usual_leading(pages, body)
    deepest = max((level for page in pages for level, _ in page.bookmarks), default=0)
    running = _running_heads(pages, body)
    for index, page in enumerate(pages):
        draft.turn_to(page=index + 1)
        lines = [line for line in page.lines if (index, line) not in running and not _LEADERS.search(line.text)]
        bookmarked = _bookmarked(lines, page.bookmarks)
        for block in _blocks(lines, leading, set(bookmarked)):
            text = " ".join(line.text for line in block)
            if block[0] in bookmarked:
                draft.heading(bookmarked[block[0]], text)
            elif block[0].size in levels and len(text) < 120 and re.search(r"[^\W\d_]{2}", text):
                draft.heading(deepest + 1 if deepest else levels[block[0].size], text)
            else:
                draft.paragraph(_unwrap(block))


def _usual_leading(pages: Sequence[Page], body: float) -> float:
    """The step from line to line within a paragraph, as a multiple of the type's size."""
    steps = Counter(
        round((upper.bottom - lower.top) / body, 1)
        for page in pages
        for upper, lower in pairwise(page.lines)
        if upper.size == lower.size == body and 0 < body < upper.bottom - lower.top and upper.text[-1] not in ".:?!"
    )
    return steps.most_common(1)[0][0] if steps else 1.2


def _running_heads(pages: Sequence[Page], body: float) -> set[tuple[int, Line]]:
    """Lines in a margin that recur, but for a number that keeps step with the page."""
    marks: dict[tuple[int, Line], tuple[object, ...]] = {}
    for index, page in enumerate(pages):
        heights = [line.top for line in page.lines]
        edges = max(heights, default=0), min(heights, default=0)
        for line in page.lines:
            in_margin = not _MARGIN < line.top / (page.height or 1) < 1 - _MARGIN
            if in_margin and line.size < body * _HEADING_SCALE and any(abs(line.top - edge) < 2 for edge in edges):
                numbers = [int(found[1] or found[2]) - index for found in _PAGE_NUMBER.finditer(line.text)]
                marks[index, line] = tuple((round(line.top), mark) for mark in (line.text, *numbers))
    # On a page with hardly anything else, such a line may be the content.
    counts = Counter(mark for (index, _), found in marks.items() if len(pages[index].lines) > 2 for mark in found)
    enough = max(3, len(pages) // 4)
    return {place for place, found in marks.items() if any(counts[mark] >= enough for mark in found)}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _bookmarked(lines: list[Line], bookmarks: list[tuple[int, str]]) -> dict[Line, int]:
    """The line that each bookmark names, which may add a number to the title."""
    found: dict[Line, int] = {}
    spelled = [(line, _letters(line.text)) for line in lines] if bookmarks else []
    for level, title in bookmarks:
        wanted = _letters(title)
        named = [
            line
            for line, letters in spelled
            if wanted and letters.endswith(wanted) and _NUMBERING.fullmatch(letters.removesuffix(wanted))
            if line not in found
        ]
        if named:
            found[max(named, key=lambda line: line.size)] = level
    return found


def _blocks(lines: list[Line], leading: float, alone: set[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in lines:
        if block and (line in alone or block[-1] in alone or _starts_block(block[-1], line, leading)):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _starts_block(upper: Line, line: Line, leading: float) -> bool:
    step, size = upper.bottom - line.top, max(upper.size, line.size)
    if abs(step) < size * 0.6:  # the same line goes on after a superscript
        return False
    indented = size * 0.8 < line.left - upper.left < size * 4 and upper.text[-1] in ".?!"
    return step < 0 or step > size * (leading + 0.15) or abs(upper.size - line.size) > size * 0.12 or indented


def _unwrap(block: list[Line]) -> str:
    """A line that stops short of the block's edge was broken on purpose, as in a list or in code."""
    left, edge = min(line.left for line in block), max(line.right for line in block)
    parts = [block[0].text]
    for upper, line in pairwise(block):
        room = (len(line.text.split()[0]) + 3) * upper.size * 0.6
        wrapped = edge - upper.right < room and edge - left > upper.size * 12 and not _ITEM.match(line.text)
        same_line = abs(upper.bottom - line.top) < upper.size * 0.6
        parts += [" " if wrapped or same_line else "\n", line.text]
    return "".join(parts)
