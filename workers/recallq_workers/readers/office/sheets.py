"""Excel workbooks: each visible sheet as it is shown, with the values that were last calculated."""

import io
import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape

from recallq.wire.sources import Source
from recallq_workers.readers import inline
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import Draft, check_size, one_line
from recallq_workers.readers.file import File
from recallq_workers.readers.office import drawings
from recallq_workers.readers.office.cell_styles import CellStyle, Text, cell_styles, rich_text
from recallq_workers.readers.office.number_formats import shown
from recallq_workers.readers.office.parts import Package, Part
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.merges import MAX_SPAN, Merges
from recallq_workers.readers.tables.rows import sheet_heading, write_sheet

_PRINT_CODE = re.compile(r'(?:Page )?&P(?: ?(?:of|/) ?&N)?|&"[^"]*"|&K\w{6}|&\d+|&[A-Z]')

Grid = defaultdict[int, Row]


def read(file: File) -> list[Source]:
    package = Package(file)
    workbook = _Workbook(package.main("workbook"))
    for entry in workbook.part.root.findall("{*}sheets/{*}sheet"):
        name = entry.get("name", "")
        if entry.get("state", "visible") != "visible":
            file.warn(f"its hidden sheet {name!r} was left out")
        elif sheet := workbook.part.follow(entry):
            workbook.write_sheet(name, sheet)
    return [workbook.draft.source(file, title=package.title, dates=package.dates)]


class _Workbook:
    def __init__(self, part: Part) -> None:
        self.part, self.draft, self._file = part, Draft(), part.package.file
        self._strings = [rich_text(each) for strings in part.related("sharedStrings") for each in _each(strings, "si")]
        self._styles = [style for styles in part.related("styles") for style in cell_styles(styles.root)]
        self._from_1904 = any(each.get("date1904") in ("1", "true") for each in part.root.iter("{*}workbookPr"))
        self._people = {
            each.get("id"): each.get("displayName") for list_ in part.related("person") for each in list_.root
        }
        self._printed: set[str] = set()

    def write_sheet(self, name: str, sheet: Part) -> None:
        grid: Grid = defaultdict(dict)
        merges, printed, number, size = [], [], 0, 0
        for element in _each(sheet, "row", "mergeCell", "headerFooter"):
            if str(element.tag).endswith("row"):
                number = whole_number(element.get("r"), number + 1)
                if row := dict(self._cells(element, name)):
                    grid[number] |= row
                    check_size(size := size + sum(len(cell.text) + 1 for cell in row.values()))
            elif reference := element.get("ref"):
                merges.append(reference)
            else:
                printed += [one_line(_PRINT_CODE.sub(" ", each.text or "").replace("&&", "&")) for each in element]
        self._add_comments(grid, sheet)
        _mark_table_headers(grid, sheet)
        covered = _spread_merged(grid, merges)
        self.draft.turn_to(sheet=name)
        write_sheet(self._file, self.draft, _rows(grid, covered), sheet_heading(name))
        self._write_drawings(sheet)
        for text in printed:
            if text not in self._printed:
                self._printed.add(text)
                self.draft.paragraph(text)

    def _cells(self, row: Element, sheet: str) -> Iterator[tuple[int, Cell]]:
        column = 0
        for cell in row:
            reference = cell.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            if not len(cell):
                continue
            index = whole_number(cell.get("s"))
            style = self._styles[index] if 0 <= index < len(self._styles) else CellStyle()
            if text := one_line(self._text(cell, style, sheet)):
                yield column, Cell(text, is_bold=style.is_bold)

    def _text(self, cell: Element, style: CellStyle, sheet: str) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
        text: Text
        if kind == "inlineStr":
            text = next(map(rich_text, cell.iter("{*}is")), value)
        elif not value:
            if kind != "str" and cell.find("{*}f") is not None:
                self._file.warn(f"its sheet {sheet!r} has formulas that were never calculated; open it and save it")
            text = ""
        elif kind == "s":
            text = self._strings[int(value)]
        elif kind == "b":
            text = "FALSE" if value in ("0", "false") else "TRUE"
        elif kind == "d":
            text = value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        elif kind == "n" and math.isfinite(number := _number(value)):
            text = shown(number, style.number_format, from_1904=self._from_1904)
        else:
            text = unescape(value)
        return style.applied_to(text)

    def _add_comments(self, grid: Grid, sheet: Part) -> None:
        threads, notes = defaultdict(list), defaultdict(list)
        for each in (each for part in sheet.related("threadedComment") for each in part.root):
            said = inline.comment(self._people.get(each.get("personId")), each.findtext("{*}text") or "")
            threads[each.get("ref", "")].append(said)
        for part in sheet.related("comments"):
            authors = dict(enumerate(author.text for author in part.root.iter("{*}author")))
            for each in part.root.iter("{*}comment"):
                author = authors.get(whole_number(each.get("authorId")))
                text = "".join(CellStyle().applied_to(rich_text(text)) for text in each.findall("{*}text"))
                notes[each.get("ref", "")].append(inline.comment(author, text.removeprefix(f"{author}:")))
        # A thread is stored a second time as a note, for older versions of Excel.
        for reference, comments in (notes | threads).items():
            column, number, _, _ = _bounds(reference)
            cell = grid[number].get(column, Cell(""))
            grid[number][column] = cell._replace(note=one_line(" ".join(comments)))

    def _write_drawings(self, sheet: Part) -> None:
        for drawing in sheet.related("drawing"):
            for body in drawing.root.iter("{*}txBody"):
                self.draft.paragraph(drawings.text_of(body, drawing))
            for chart in drawing.related("chart"):  # its values are those of the cells
                self.draft.paragraph(drawings.chart_titles(chart))
            for diagram in drawing.related("diagramData"):
                self.draft.paragraph(drawings.text_of(diagram.root, diagram))
            if any(drawing.related("image")):
                self._file.left_out("pictures")


def _each(part: Part, *names: str) -> Iterator[Element]:
    """Elements one at a time, since the tree of a large sheet would not fit in memory."""
    tags = ["{*}" + name for name in names]
    for _, element in etree.iterparse(io.BytesIO(part.xml()), tag=tags, resolve_entities=False, remove_comments=True):
        yield element
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _bounds(reference: str) -> tuple[int, int, int, int]:
    left, top, right, bottom = range_boundaries(reference)
    return left or 1, top or 1, right or MAX_SPAN, bottom or 1 << 20


def _mark_table_headers(grid: Grid, sheet: Part) -> None:
    """Of the ranges that were formatted as tables."""
    for table in sheet.related("table"):
        left, top, right, _ = _bounds(table.root.get("ref", "A1"))
        if table.root.get("headerRowCount") != "0":
            grid[top] |= {at: cell._replace(is_header=True) for at, cell in grid[top].items() if left <= at <= right}


def _spread_merged(grid: Grid, merges: list[str]) -> set[int]:
    """A merged cell's text goes to each cell that it covers. Gives the rows that hold nothing else."""
    numbers = sorted(grid)
    table = Merges((column for row in grid.values() for column in row), sum(len(row) + 1 for row in grid.values()))
    covered: set[int] = set()
    for left, top, right, bottom in map(_bounds, merges):
        if top not in grid or not (cell := grid[top].get(left)):
            continue
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            below = cell._replace(from_above=True, note="") if number > top else cell
            grid[number] |= table.covered(below, left, right + 1 - left)
        covered.update(range(top, min(bottom + 1, top + MAX_SPAN)))
    return covered - grid.keys()


def _rows(grid: Grid, covered: set[int]) -> Iterator[Row]:
    """A row that only merged cells fill is neither a row nor a gap."""
    previous = 0
    for number in sorted(grid.keys() | covered):
        yield from [{}] * min(number - previous - 1, 2)
        previous = number
        if number not in covered:
            yield dict(sorted(grid[number].items()))
