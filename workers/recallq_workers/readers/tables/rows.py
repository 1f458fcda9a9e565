"""Tables as text. Each row is a paragraph that repeats the column names, so that it can be quoted alone."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile, zip_longest

from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.file import File
from recallq_workers.readers.tables import headers
from recallq_workers.readers.tables.cells import Row, gathered, own_cells
from recallq_workers.readers.tables.headers import LOOK_AHEAD, Names, OpenTable
from recallq_workers.readers.tables.regions import is_preamble, side_by_side


def write_row(draft: Draft, names: Sequence[str], cells: Sequence[str]) -> None:
    pairs = ((name, one_line(cell)) for name, cell in zip_longest(names, cells, fillvalue="") if cell)
    draft.paragraph("; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell))


def write_table(
    draft: Draft, rows: Iterable[Row], *, header_is_usual: bool = True, continues: OpenTable | None = None
) -> OpenTable:
    """One table of a document. The result lets the part on the next page continue it."""
    writer = _Writer(draft, [row for row in gathered(rows) if row], header_is_usual, continues)
    writer.write()
    return writer.table


def inline_table(rows: Iterable[Row], *, header_is_usual: bool = True) -> str:
    """A table inside a cell of another."""
    draft = Draft()
    write_table(draft, rows, header_is_usual=header_is_usual)
    return " ".join(f"({row})" for row in draft.text.split("\n\n") if row)


def rows_in_place(rows: dict[int, Row], lines: int, *, header_is_usual: bool = True) -> list[str]:
    """In place of a table of so many lines of markup. `rows` are by the line on which each starts, from 0."""
    draft = Draft()
    write_table(draft, rows.values(), header_is_usual=header_is_usual)
    written, starts = [""] * lines, [line for line, row in rows.items() if row]
    # From the end, since the header gives no row. The bars tell the cutter that a line is a row.
    for text in reversed(draft.text.split("\n\n") if draft else []):
        line = starts.pop() if starts else 0
        written[line] = f"| {text} {written[line] or '|'}"
    return written


def sheet_heading(name: str) -> str:
    """The sheet's name, unless a program made it up."""
    return "" if re.fullmatch(r"(?:Sheet|Tabelle|Feuil(?:le)?|Hoja) ?\d*", name) else name


def write_sheet(file: File, draft: Draft, rows: Iterable[Row], heading: str = "") -> None:
    """A grid on which titles, notes and several tables may stand anywhere. An empty one gets no heading."""
    grid = gathered(rows)
    if grid:
        draft.heading(1, heading)
    for part in side_by_side(grid):
        writer = _Writer(draft, part, header_is_usual=True)
        writer.write()
        for row in writer.unclear[:3]:
            text = own_cells(row)[0].text[:40]
            file.warn(f"the row {text!r} was read as more of the table above; if it is a header, make it bold")


class _Writer:
    def __init__(self, draft: Draft, rows: list[Row], header_is_usual: bool, continues: OpenTable | None = None):
        self._draft, self._rows, self._header_is_usual = draft, rows, header_is_usual
        self.table = continues or OpenTable()
        self.unclear: list[Row] = []
        self._group = ""
        """The label of the rows that follow, from a row that spans the table."""

    def write(self) -> None:
        # After a page break, as after an empty row, another table may begin.
        number, gap = (0, 1) if self.table.rows else (self._open(0), 0)
        while number < len(self._rows):
            if not self._rows[number]:
                gap, number, self._group = gap + 1, number + 1, ""
                continue
            number, gap = self._step(number, gap), 0
        self._show_names()

    def _begin(self, table: OpenTable) -> OpenTable:
        self._show_names()
        self.table, self._group = table, ""
        return table

    def _show_names(self) -> None:
        """The header by itself, if it has a name that no row shows."""
        if self.table.unshown:
            self.table.unshown = set()
            self._draft.paragraph("; ".join(dict.fromkeys(self.table.names.values())))

    def _below(self, number: int, count: int = 8) -> list[Row]:
        """The rows under this one, up to an empty one."""
        return list(takewhile(bool, self._rows[number + 1 : number + 1 + count]))

    def _band(self, start: int) -> list[Row]:
        return list(takewhile(bool, (self._rows[number] for number in range(start, len(self._rows)))))

    def _open(self, start: int) -> int:
        """Writes the titles of the table that starts here and takes its header. Gives its first row of data."""
        top = self._rows[start : start + LOOK_AHEAD]
        titles = next((number for number in range(len(top)) if not is_preamble(top, number)), 0)
        for row in top[:titles]:
            self._draft.paragraph(_spoken(row))
        start += titles
        below = self._below(start) or [row for row in self._rows[start + 1 : start + 9] if row]
        if start < len(self._rows) and headers.is_form([self._rows[start], *below]):
            form = self._band(start)
            for row in form:
                self._draft.paragraph(_labelled(row))
            self._begin(OpenTable())
            return start + len(form)
        if below and headers.opens_table(self._rows[start], below, usual=self._header_is_usual):
            return self._take_header(start)
        return start

    def _take_header(self, start: int) -> int:
        rows = self._rows[start : start + LOOK_AHEAD]
        depth = headers.header_depth(rows)
        if start and not self._rows[start - 1] and len(parts := side_by_side(band := self._band(start))) > 1:
            for part in parts:
                _Writer(self._draft, part, self._header_is_usual).write()
            self._begin(OpenTable())
            return start + len(band)
        self._begin(OpenTable(headers.names_of(rows[:depth]), headers.is_bold(rows[0])))
        filled = {column for row in rows[depth:] for column in row}
        self.table.unshown = set(self.table.names)
        if self.table.unshown - filled:
            self._show_names()
        return start + depth

    def _step(self, number: int, gap: int) -> int:
        """Writes what begins at this row, and gives the next to write."""
        row, table = self._rows[number], self.table
        cells = own_cells(row)
        if repeated := self._repeated_header(number):
            return number + repeated
        if len(cells) == 1 and len(table.names) != 1 and not cells[0].from_above and self._single(number, gap):
            return number + 1
        if gap and not table.names and not table.rows and (start := self._open(number)) > number:
            return start
        titled = number > 1 and not self._rows[number - 2] and len(own_cells(self._rows[number - 1])) == 1
        if gap or titled or cells[0].is_bold or cells[0].is_header or table.misfits(row):
            below = self._below(number)
            if gap and headers.is_form([row, *below]) and (table.misfits(row) or cells[0].text.endswith(":")):
                return max(self._open(number), number + 1)
            verdict = headers.starts_anew(table, row, below, gap or titled)
            if verdict == "yes":
                return self._take_header(number)
            if verdict == "unclear":
                self.unclear.append(row)
            elif gap and table.rows and not table.names.keys() & row.keys():
                table = self._begin(OpenTable())
        if headers.is_total(row):
            self._group = ""
        is_note = gap and table.misfits(row) and not self._below(number) and len(cells) < len(table.names)
        self._draft.paragraph(_named({} if is_note else table.names, row, self._group))
        table.add(row)
        if table.unshown and not is_note:
            table.unshown -= row.keys()
        return number + 1

    def _repeated_header(self, number: int) -> int:
        """How many rows from here repeat the header, as on each printed page."""
        column, cell = next(iter(self._rows[number].items()))
        if not cell.text or not self.table.names.get(column, "").startswith(cell.text.removesuffix(":")):
            return 0
        same = (d for d in (1, 2, 3) if headers.names_of(self._rows[number : number + d]) == self.table.names)
        return next(same, 0)

    def _single(self, number: int, gap: int) -> bool:
        """A row of one cell may be a title, a note or the label of a group of rows. False if it is data."""
        row, below = self._rows[number], self._below(number)
        [cell] = own_cells(row)
        stands_out = (len(row) > 1 and len(row) >= len(self.table.names)) or cell.is_header or cell.is_bold
        is_note = self.table.misfits(row) or (gap and min(row) <= min(self.table.names or row))
        if cell.is_value or not (stands_out or is_note):
            return False
        self._draft.paragraph(_spoken(row))
        self._group = cell.text if below and stands_out and self.table.names and len(cell.text) <= 80 else ""
        return True


def _spoken(row: Row) -> str:
    return " ".join(f"{cell.text} {cell.note}" for cell in own_cells(row))


def _labelled(row: Row) -> str:
    label, *values = (f"{cell.text} {cell.note}".strip() for cell in own_cells(row))
    return f"{label.removesuffix(':')}: {' '.join(values)}" if values else label


def _named(names: Names, row: Row, group: str) -> str:
    """A cell that spans several columns gets all their names."""
    pairs: list[tuple[dict[str, None], str]] = [({}, group)] if group else []
    for column, cell in row.items():
        if not (cell.from_left and pairs):
            pairs.append(({}, f"{cell.text} {cell.note}" if cell.note else cell.text))
        if name := names.get(column):
            pairs[-1][0][name] = None
    if not names and len(pairs) == 2 and (first := next(iter(row.values()))).is_header and not group:
        return f"{first.text.removesuffix(':')}: {pairs[1][1]}"
    return "; ".join(f"{' / '.join(named)}: {text}" if named else text for named, text in pairs)
