"""Headings, paragraphs, code and tables from the lines on pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from recallq_workers.readers.draft import Draft
from recallq_workers.readers.pdf.aligned_tables import placed_in, with_tables
from recallq_workers.readers.pdf.columns import regions
from recallq_workers.readers.pdf.hyphens import Hyphens
from recallq_workers.readers.pdf.line_numbers import remove_line_numbers
from recallq_workers.readers.pdf.margins import remove_running_heads
from recallq_workers.readers.pdf.page import (
    Columns,
    Line,
    Page,
    Rows,
    Table,
    character_width,
    is_figure,
    merged,
    reads_leftward,
)
from recallq_workers.readers.pdf.ruled_tables import with_ruled_tables
from recallq_workers.readers.tables.cells import own_cells
from recallq_workers.readers.tables.headers import OpenTable, could_be_header, is_bold, names_of
from recallq_workers.readers.tables.rows import write_row, write_table

_HEADING_SCALE = 1.15
_BY_OCR = " (read by OCR)"
_LEADERS = re.compile(r"(?:\.{5}| \. \.)\s*(?:(\d{1,5})(?:, \d+)*|[ivxl]+)$")
_DOTS = re.compile(r"(?: ?\.){5,} ?")
_ITEM = re.compile(r"[•◦▪●■–*-] |\(?\d{1,2}[.)] |\[[ x]] ")
_NUMBERING = re.compile(r"(?:chapter|appendix|part)?[\divx]*[a-z]?\d*")
_AMOUNT = re.compile(r"\d,\d{3}|^\D*\d+[.,]\d+\D*$")
_CONTINUED = re.compile(r"\bcont(?:inued|'d|\.)", re.IGNORECASE)


def write_pages(draft: Draft, pages: Sequence[Page], producer: str) -> list[int]:
    """Gives the numbers of the pages on which the values of some table got no labels."""
    remove_line_numbers(pages)
    writer = _Writer(draft, pages, producer)
    for page in pages:
        page.lines = with_ruled_tables(page.lines, page.rules, writer.hyphens)
    heads = remove_running_heads(pages, writer.body * _HEADING_SCALE)
    unclear = []
    for index, page in enumerate(pages):
        draft.turn_to(page=index + 1)
        if page.is_ocr or (index and pages[index - 1].is_ocr):  # every item cites the heading above it
            draft.heading(6, f"Page {index + 1}{_BY_OCR * page.is_ocr}")
        for head in heads.get(index, ()):
            draft.paragraph(head)
        if not writer.write(page):
            unclear.append(index + 1)
    return unclear


class _Writer:
    def __init__(self, draft: Draft, pages: Sequence[Page], producer: str) -> None:
        self._draft, self._page_count = draft, len(pages)
        lines = [line for page in pages for line in page.lines]
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self.body = sizes.most_common(1)[0][0] if sizes else 10
        self.hyphens = Hyphens([line.text for line in lines], producer)
        larger = sorted((size for size in sizes if size >= self.body * _HEADING_SCALE), reverse=True)
        self._levels = {size: level for level, size in enumerate(larger, 1)}
        self._leading = _usual_leading(lines, self.body)
        self._deepest = max((level for page in pages for level, _ in page.bookmarks), default=0)
        if sum(len(line.text) for line in lines if line.is_monospaced) > 0.9 * sizes.total():  # typewritten, not code
            for line in lines:
                line.is_monospaced = False
        self._open: tuple[Columns, OpenTable] | None = None
        """The last table, while nothing but a caption or a footnote has come after it."""

    def write(self, page: Page) -> bool:
        """Gives whether its tables are clear."""
        lines: list[Line] = []
        for rows in regions(page.lines):
            continued = self._open[0] if self._open and not lines else []
            lines += with_tables(self._without_contents(rows), page.rules.level, self.hyphens, continued)
        bookmarked = _bookmarked(lines, page.bookmarks)
        blocks = list(_blocks(lines, self._leading, set(bookmarked)))
        # The rows of a table whose columns were not found.
        loose = {line for pair in pairwise(lines) if all(map(_is_row_of_figures, pair)) for line in pair}
        is_clear = True
        for number, block in enumerate(blocks):
            first, text = block[0], " ".join(line.text for line in block)
            if first.table:
                may_continue = number < 3 or first.y > blocks[number - 1][-1].y
                is_clear &= self._write_table(first.table, may_continue=may_continue)
                continue
            is_footnote = first.size < self.body and first.y < page.box.bottom + (page.box.top - page.box.bottom) / 4
            is_margin = number in (0, len(blocks) - 1) and len(block) == 1 and _in_margin(first, page)
            if not (is_footnote or is_margin or _CONTINUED.search(text[-40:])):
                self._open = None
            if first in bookmarked:
                self._draft.heading(bookmarked[first], text + _BY_OCR * page.is_ocr)
            elif self._is_heading(first, text) and not page.is_ocr:
                self._draft.heading(self._deepest + 1 if self._deepest else self._levels[first.size], text)
            elif all(line.is_monospaced for line in block):
                self._draft.code(_code(block))
            elif not loose.isdisjoint(block):
                self._draft.paragraph("\n".join(line.text for line in block))
                is_clear = False
            else:
                self._draft.paragraph(_unwrap(block, self.hyphens))
        for note in page.notes:
            self._draft.paragraph(note)
        return is_clear

    def _is_heading(self, first: Line, text: str) -> bool:
        return first.size in self._levels and len(text) < 120 and bool(re.search(r"[^\W\d_]{2}", text))

    def _without_contents(self, rows: Rows) -> Rows:
        """Dots that lead to a page's number are an entry of the contents. Those that lead to a price are not."""
        dotted = {
            number: merged(row)
            for number, row in enumerate(rows)
            if any(". ." in line.text or "....." in line.text for line in row)
            if sum(is_figure(line.text) for line in row[-2:]) < 2
        }
        entries = {number: found for number, line in dotted.items() if (found := _LEADERS.search(line.text))}
        if any(int(found[1] or 0) > self._page_count for found in entries.values()) or self._page_count < 4:
            entries = {}
        return [
            [replace(dotted[number], text=_DOTS.sub(" … ", dotted[number].text))] if number in dotted else row
            for number, row in enumerate(rows)
            if number not in entries
        ]

    def _write_table(self, table: Table, *, may_continue: bool) -> bool:
        """Gives whether it is clear what its values are."""
        columns, rows, before = table.columns, table.rows, None
        if table.is_unclear:
            for row in rows:
                write_row(self._draft, (), [cell.text for cell in row.values()])
            self._open = columns, OpenTable(rows=len(rows))
            return False
        if self._open and may_continue:
            # In the next column of the page, or on a facing page, the whole table may stand further to one side.
            as_many = list(range(len(columns))) if len(columns) == len(self._open[0]) else None
            if places := as_many or placed_in([(left + 2, right - 2) for left, right in columns], self._open[0]):
                columns, before = self._open
                rows = [{places[column]: cell for column, cell in row.items()} for row in rows]
        if len(rows) == 1 and is_bold(rows[0]) and could_be_header(rows[0]):  # its rows are on the next page
            self._draft.paragraph("; ".join(cell.text for cell in own_cells(rows[0])))
            self._open = columns, OpenTable(names_of(rows), has_bold_header=True, rows=1)
            return True
        if any(cell.is_value and _AMOUNT.search(cell.text) for cell in rows[0].values()):  # a total is bold too
            rows = [{column: cell._replace(is_bold=False) for column, cell in rows[0].items()}, *rows[1:]]
        usual = len(columns) > 2 and len(rows[0]) >= len(columns) - 1
        self._open = columns, write_table(self._draft, rows, header_is_usual=usual, continues=before)
        needs_names = len(rows) > 2 and 2 * sum(sum(c.is_value for c in row.values()) > 2 for row in rows) > len(rows)
        return not table.lacks_header_line and (bool(self._open[1].names) or not needs_names)


def _is_row_of_figures(line: Line) -> bool:
    words = line.text.split()
    return len(words) > 2 and all(is_figure(word) and word[-1] != "," for word in words[-3:]) and not line.is_field


def _in_margin(line: Line, page: Page) -> bool:
    return not 0.1 < (line.y - page.box.bottom) / (page.box.top - page.box.bottom or 1) < 0.92


def _usual_leading(lines: Sequence[Line], body: float) -> float:
    """The step from line to line within a paragraph, as a multiple of the type's size."""
    steps = Counter(
        round((upper.y - lower.y) / body, 1)
        for upper, lower in pairwise(lines)
        if upper.size == lower.size == body and body < upper.y - lower.y < 3 * body and upper.text[-1] not in ".:?!"
        if len(upper.text) > 25
    )
    return steps.most_common(1)[0][0] if steps else 1.2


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
        if block and (line in alone or block[-1] in alone or _starts_block(block, line, leading)):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _starts_block(block: list[Line], line: Line, leading: float) -> bool:
    upper = block[-1]
    step, size = upper.y - line.y, max(upper.size, line.size)
    if upper.table or line.table or abs(upper.size - line.size) > size * 0.12:
        return True
    if upper.is_monospaced and block[0].is_monospaced:
        return not (line.is_monospaced and 0 < step < 3.6 * size)
    if step < 0:  # the top of the next column
        return upper.text[-1] in ".?!:" or not line.text[0].islower() or line.is_monospaced
    indented = size * 0.8 < line.left - upper.left < size * 4 and upper.text[-1] in ".?!"
    return step > size * (leading + 0.15) or indented or (line.is_monospaced and upper.text[-1] == ":")


def _code(block: list[Line]) -> str:
    margin, width = min(line.left for line in block), character_width(max(block, key=lambda line: len(line.text)))
    step = min((upper.y - lower.y for upper, lower in pairwise(block)), default=0)
    lines = []
    for upper, line in pairwise([block[0], *block]):
        lines += [""] * (upper.y - line.y > 1.4 * max(step, line.size))
        lines.append(" " * min(round((line.left - margin) / width), 200) + line.text)
    return "\n".join(lines)


def _unwrap(block: list[Line], hyphens: Hyphens) -> str:
    """A line that stops short of the block's edge was broken on purpose, as in a list or an address."""
    left, edge = min(line.left for line in block), max(line.right for line in block)
    has_two_columns = any(upper.y < line.y for upper, line in pairwise(block))
    parts = []
    for upper, line in pairwise(block):
        room = (len(line.text.partition(" ")[0]) + 3) * upper.size * 0.6
        is_full = edge - upper.right < room and edge - left > upper.size * 12
        is_ragged = upper.right - left > max(0.7 * (edge - left), 20 * upper.size) and upper.text[-1].isalpha()
        is_long = edge - upper.right < room or is_ragged
        runs_on = line.text[0].islower() and (upper.text[-1] in "-\xad" or has_two_columns or is_long)
        is_full |= has_two_columns or (not line.text.isascii() and reads_leftward([upper]))
        wrapped = (is_full or runs_on) and not (_ITEM.match(line.text) or upper.is_field or line.is_field)
        parts.append(hyphens.before(upper.text, line.text) if wrapped else upper.text + "\n")
    return "".join([*parts, block[-1].text])
