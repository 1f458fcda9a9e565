"""Running heads and page numbers: lines in a margin that recur, but for a number that keeps step with the page."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recallq_workers.readers.pdf.page import Line, Page, level_rows

_MARGIN = 0.12
"""The share of a page's height, at each end, in which a running head may stand."""
_PAGE_NUMBER = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})(?: ?(?:/|of) ?\d+)?\W*$")
_PAGE_WORD = re.compile(r"(?i)\b(?:page|seite|p\.)\s*$")


@dataclass(frozen=True, slots=True)
class _Candidate:
    index: int
    row: list[Line]
    kind: str
    marks: dict[tuple[int, object], str]
    """What would recur if it were a running head; for each, what it says besides the page's number."""


def remove_running_heads(pages: Sequence[Page], largest: float) -> dict[int, list[str]]:
    """Gives, for the page on which each first stands, those that are the same through much of the document.

    The others repeat the heading of a chapter. Type of the size `largest` or more is a heading.
    """
    found = [each for index, page in enumerate(pages) for each in _candidates(index, page, largest)]
    # On a page with hardly anything else, such a line may be the content.
    counts = Counter(mark for each in found if len(pages[each.index].lines) > len(each.row) + 1 for mark in each.marks)
    enough = max(3, len(pages) // 4)
    said: dict[str, list[_Candidate]] = {}
    for each in found:
        if recurring := [text for mark, text in each.marks.items() if counts[mark] >= enough]:
            pages[each.index].lines = [line for line in pages[each.index].lines if line not in each.row]
            said.setdefault(recurring[-1], []).append(each)
    kept: dict[int, list[str]] = {}
    for text, places in said.items():
        if re.search(r"\w", text) and (len(places) >= enough or len(pages) < 20):
            kept.setdefault(places[0].index, []).append(f"Page {places[0].kind}: {text}")
    return kept


def _candidates(index: int, page: Page, largest: float) -> Iterator[_Candidate]:
    rows, height = level_rows(page.lines), page.box.top - page.box.bottom or 1
    for kind, edge, inner in (("header", rows[:1], rows[1:2]), ("footer", rows[1:][-1:], rows[-2:-1])):
        for row in edge:
            in_margin = not _MARGIN < (row[0].y - page.box.bottom) / height < 1 - _MARGIN
            if in_margin and row[0].size < largest and not row[0].table and not any(_is_table(row, r) for r in inner):
                text, y = " ".join(line.text for line in row), round(row[0].y)
                marks: dict[tuple[int, object], str] = {(y, text): text}
                for number in _PAGE_NUMBER.finditer(text):
                    rest = _PAGE_WORD.sub("", text[: number.start()]) + text[number.end() :]
                    marks[y, int(number[1] or number[2]) - index] = rest.strip(" |-–·,")
                yield _Candidate(index, row, kind, marks)


def _is_table(row: list[Line], neighbour: list[Line]) -> bool:
    """The header of a long table recurs at the top of each page too."""
    is_close = abs(row[0].y - neighbour[0].y) < 3.2 * row[0].size
    above = sum(any(one.left < other.right + 20 and other.left < one.right + 20 for other in neighbour) for one in row)
    return is_close and min(len(row), len(neighbour), above) > 1
