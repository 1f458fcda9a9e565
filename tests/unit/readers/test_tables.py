"""One table, written in every format that has tables, reads the same."""

import docx
import openpyxl
import pptx
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from recallq_workers.readers.office.number_formats import shown
from recallq_workers.readers.tables.merges import Merges
from tests.documents import blocks, saved, zipped

LEFT, UP = "<", "^"
"""In the tables below: merged with the cell to the left, and with the cell above."""


def grid(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip("\n").split("\n")]


def spans(rows):
    """The row, column, height, width and text of each cell."""
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text not in (LEFT, UP):
                width = 1 + next(n for n, each in enumerate([*row[c + 1 :], ""]) if each != LEFT)
                height = 1 + next(n for n, each in enumerate([*rows[r + 1 :], []]) if each[c : c + 1] != [UP])
                yield r, c, height, width, text


def workbook(rows):
    book = openpyxl.Workbook()
    for r, c, height, width, text in spans(rows):
        cell = book.active.cell(r + 1, c + 1, int(text) if text.isdigit() else text.strip("*") or None)
        cell.font = Font(bold=text.startswith("*"))
        if height * width > 1:
            book.active.merge_cells(None, r + 1, c + 1, r + height, c + width)
    return book


def excel(rows):
    return "a.xlsx", saved(workbook(rows))


def word(rows):
    document = docx.Document()
    table = document.add_table(len(rows), len(rows[0]))
    for r, c, height, width, text in spans(rows):
        table.cell(r, c).merge(table.cell(r + height - 1, c + width - 1)).text = text
    return "a.docx", saved(document)


def slides(rows):
    deck = pptx.Presentation()
    table = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(len(rows), len(rows[0]), 0, 0, 9, 9).table
    for r, c, height, width, text in spans(rows):
        table.cell(r, c).merge(table.cell(r + height - 1, c + width - 1))
        table.cell(r, c).text = text
    return "a.pptx", saved(deck)


def html(rows):
    cells = [(r, f"<td rowspan={height} colspan={width}>{text}") for r, _, height, width, text in spans(rows)]
    return "a.html", "<table>" + "".join("<tr>" + "".join(t for r, t in cells if r == n) for n in range(len(rows)))


def calc(rows):
    cells = {
        (
            r,
            c,
        ): f'<table-cell number-rows-spanned="{height}" number-columns-spanned="{width}"><p>{text}</p></table-cell>'
        for r, c, height, width, text in spans(rows)
    }
    lines = ("".join(cells.get((r, c), "<covered-table-cell/>") for c in range(len(row))) for r, row in enumerate(rows))
    table = "".join(f"<table-row>{line}</table-row>" for line in lines)
    return "a.ods", zipped({"content.xml": f"<c><body><spreadsheet><table>{table}</table></spreadsheet></body></c>"})


def csv(rows):
    return "a.csv", "\n".join(",".join(cell.strip("<^*") for cell in row) for row in rows)


TWO_LEVELS = "Depot|North|<|South|<\n^|Vans|Staff|Vans|Staff\nOslo|1|2|3|4\nBern|5|6|7|8"
IN_ANY_FORMAT = {
    TWO_LEVELS: [
        "Depot: Oslo; North Vans: 1; North Staff: 2; South Vans: 3; South Staff: 4",
        "Depot: Bern; North Vans: 5; North Staff: 6; South Vans: 7; South Staff: 8",
    ],
    "|Sales|<\nShop|2024|2025\nOslo|1|2": ["Shop: Oslo; Sales 2024: 1; Sales 2025: 2"],
    "Team|Member|Desk\nOps|Ana|1\n^|Bob|2": ["Team: Ops; Member: Ana; Desk: 1", "Team: Ops; Member: Bob; Desk: 2"],
    "Shop|Mon|Tue\nOslo|9|9\nBern|shut|<": ["Shop: Oslo; Mon: 9; Tue: 9", "Shop: Bern; Mon / Tue: shut"],
    "Shop|Vans|Staff\nOslo|1|2\nShop|Vans|Staff\n||4": ["Shop: Oslo; Vans: 1; Staff: 2", "Staff: 4"],
    "Shop|Vans|Staff\nNorth|<|<\nOslo|1|2\nTotal|1|2": [
        "North",
        "North; Shop: Oslo; Vans: 1; Staff: 2",
        "Shop: Total; Vans: 1; Staff: 2",
    ],
    "Fleet of 2026|<|<\nShop|Vans|Staff\nOslo|1|2": ["Fleet of 2026", "Shop: Oslo; Vans: 1; Staff: 2"],
    "Name|Ana\nAge|34\nCity|Oslo": ["Name: Ana", "Age: 34", "City: Oslo"],
}


@pytest.mark.parametrize("write", [excel, word, slides, html, calc])
@pytest.mark.parametrize("table", IN_ANY_FORMAT)
def test_each_value_comes_with_the_names_above_it(table, write):
    assert [row for row in blocks(*write(grid(table))) if row != "# Slide 1"] == IN_ANY_FORMAT[table]


STAFF, PAID = "Who|Pay\nAna|31\nBob|38\n", ["Who: Ana; Pay: 31", "Who: Bob; Pay: 38"]
ON_A_SHEET = {
    "Who|Pay\n|EUR\nAna|31": ["Who: Ana; Pay EUR: 31"],
    "Staff||Money|\nWho|Role|Pay|Tax\nAna|Cook|31|4": ["Staff Who: Ana; Staff Role: Cook; Money Pay: 31; Money Tax: 4"],
    "Who|Pay|Bonus\nAna|31|\nBob|38|": ["Who; Pay; Bonus", *PAID],
    TWO_LEVELS: IN_ANY_FORMAT[TWO_LEVELS],
    STAFF + "|\nVan|Miles\nBlue|842": [*PAID, "Van: Blue; Miles: 842"],
    STAFF + "|\nFleet|\nVan|Miles\nBlue|842": [*PAID, "Fleet", "Van: Blue; Miles: 842"],
    STAFF + "|\nVan|Driver\nBlue|Chen\nRed|Dee": [*PAID, "Van: Blue; Driver: Chen", "Van: Red; Driver: Dee"],
    STAFF + "|\nChen|n/a\nDee|40": [*PAID, "Who: Chen; Pay: n/a", "Who: Dee; Pay: 40"],
    STAFF + "|\nTotal|69": [*PAID, "Who: Total; Pay: 69"],
    STAFF + "|\nChecked by:|Chen": [*PAID, "Checked by: Chen"],
    STAFF + "|\nVan|Plate|Miles|Fuel\nA|K1|8|1\nB|K2|9|2\nC|K3|7|3\nD|K4|6|4": [
        *PAID,
        *(f"Van: {v}; Plate: K{n}; Miles: {m}; Fuel: {n}" for n, (v, m) in enumerate(zip("ABCD", "8976"), 1)),  # noqa: B905
    ],
    "Who|Pay||Van|Miles\nAna|31||Blue|842\nBob|38|||": [*PAID, "Van: Blue; Miles: 842"],
    "Shop|Vans||Staff|Bays\nOslo|1||2|3\nBern|4||5|6": [
        "Shop: Oslo; Vans: 1; Staff: 2; Bays: 3",
        "Shop: Bern; Vans: 4; Staff: 5; Bays: 6",
    ],
    "||\n||\n|Who|Pay\n|Ana|31\n|Bob|38": PAID,
    "Who|Role\nAna|Cook\n|\n|\nVan|Colour\nFord|Blue": ["Who: Ana; Role: Cook", "Van: Ford; Colour: Blue"],
    "Who|Role\nAna|Cook\nBob|Host\n|\nChen|Cook\nDee|Host": [
        f"Who: {who}; Role: {role}"
        for who, role in (("Ana", "Cook"), ("Bob", "Host"), ("Chen", "Cook"), ("Dee", "Host"))
    ],
}


@pytest.mark.parametrize("write", [excel, calc, csv])
@pytest.mark.parametrize("sheet", ON_A_SHEET)
def test_each_table_of_a_sheet_has_its_own_header(sheet, write):
    assert blocks(*write(grid(sheet))) == ON_A_SHEET[sheet]


def test_a_row_that_may_be_a_header_is_named_in_a_warning_and_bold_type_settles_it():
    unclear = "Who|Role\nAna|Cook\nBob|Host\n|\nVan|Colour\nFord|Blue"
    assert "'Van' was read as more of the table above" in read_file(*excel(grid(unclear))).warnings[0]
    assert blocks(*excel(grid(unclear.replace("Van|Colour", "*Van|*Colour"))))[-1] == "Van: Ford; Colour: Blue"


def test_a_range_that_is_formatted_as_a_table_has_its_header_whatever_is_above_it():
    book = workbook(grid("Who|Role\nAna|Cook\nVan|Colour\nFord|Blue"))
    book.active.add_table(Table(displayName="Vans", ref="A3:B4"))
    assert blocks("a.xlsx", saved(book)) == ["Who: Ana; Role: Cook", "Van: Ford; Colour: Blue"]


def test_comments_struck_cells_and_formulas_without_a_value_are_not_passed_over():
    book = workbook(grid(STAFF + "All|=B2+B3"))
    book.active["B2"].comment = Comment("Chen:\nFrom May.", "Chen")
    book.active["B3"].font = Font(strike=True)
    read = read_file("a.xlsx", saved(book))
    assert read.sources[0].text.startswith("Who: Ana; Pay: 31 [Comment by Chen: From May.]\n\nWho: Bob; Pay: ~~38~~\n")
    assert "formulas that were never calculated" in read.warnings[0]


def test_header_cells_in_the_body_of_a_page_are_not_lost_and_rename_no_column():
    page = """<table><tfoot><tr><th>All<th>69</tfoot><tr><th>Who<th>Pay<tr><th>Ana<td>31<tr><th>Bob<th>38
        <tr><td>Chen<td><table><tr><th>Year<th>Sum<tr><td>2025<td>7</table></table>"""
    assert blocks("a.html", page) == [*PAID, "Who: Chen; Pay: (Year: 2025; Sum: 7)", "Who: All; Pay: 69"]
    assert blocks("a.html", "<table><tr><th>Weight<td>2 kg<tr><th>Hue<td>red</table>") == ["Weight: 2 kg", "Hue: red"]


def test_a_row_of_word_may_start_late_and_a_cell_may_hold_a_table():
    document = docx.Document()
    table = document.add_table(3, 2)
    for cell, text in zip(table._cells, ["Who", "Pay", "Ana", "", "", "38"], strict=True):
        cell.text = text
    for cell, text in zip(table.cell(1, 1).add_table(2, 2)._cells, ["Year", "Sum", "2025", "7"], strict=True):
        cell.text = text
    late = table.rows[2]._tr
    late.remove(late.tc_lst[0])
    late.get_or_add_trPr().append(late.makeelement(docx.oxml.ns.qn("w:gridBefore"), {docx.oxml.ns.qn("w:val"): "1"}))
    assert blocks("a.docx", saved(document)) == ["Who: Ana; Pay: (Year: 2025; Sum: 7)", "Pay: 38"]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (18000, "[$¥-411]#,##0", "¥18,000"),
        (1234.5, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-3.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(3.50)"),
        (-3.5, "£0.00", "-£3.50"),
        (-3.5, "0.0;[Red]0.0", "-3.5"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (0.0725, "0.0%", "7.3%"),
        (-0.25, "0%_);\\(0%\\)", "(25%)"),
        (7, '0"%"', "7%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", "0.5"),
        (1.5, "# ?/?", "1 1/2"),
        (0.375, "?/8", "3/8"),
        (1_250_000, '0.00,,"M"', "1.25M"),
        (12345, "0.00E+00", "1.23E+04"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12, 'General" kg"', "12 kg"),
        (12, "0.0\\ \\m\\m", "12.0 mm"),
        (0.1 + 0.2, "General", "0.3"),
        (46095.5, "d/m/yy h:mm AM/PM", "2026-03-14 12:00"),
        (46095, "[$-409]mmm\\-yy;@", "2026-03"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_number_reads_as_excel_shows_it(value, code, text):
    assert shown(value, code) == text


def test_a_long_markdown_table_is_rewritten_line_for_line_and_a_short_one_is_left():
    short = "| Town | Fee |\n|---|--:|\n| Oslo | 1 |\n"
    long = short + "".join(f"| Town {n} \\| old | {n} |\n" for n in range(100))
    tagged = "<table>\n<tr><th>Town</th><th>Fee</th></tr>\n" + "<tr><td>Bern</td><td>2</td></tr>\n" * 60 + "</table>"
    note = f"{short}\n```\n{long}```\n\n{long}\n{tagged}\nEnd"
    lines, before = read_file("a.md", note.encode()).sources[0].text.split("\n"), note.split("\n")
    assert (len(lines), lines[:110]) == (len(before), before[:110])
    assert lines[212] == "| Town: Town 99 \\| old; Fee: 99 |"
    assert lines[-3:] == ["| Town: Bern; Fee: 2 |", "", "End"]


@pytest.mark.parametrize(
    "table",
    [
        "+-----+-----+\n| Who | Pay |\n+=====+=====+\n| Ana | 31  |\n+-----+-----+\n| Bob | 38  |\n+-----+-----+",
        "===  ===\nWho  Pay\n===  ===\nAna  31\nBob  38\n===  ===",
        ".. list-table::\n   :header-rows: 1\n\n   * - Who\n     - Pay\n   * - Ana\n     - 31\n\n   * - Bob\n     - 38",
        '.. csv-table::\n   :header: "Who", "Pay"\n\n   "Ana", 31\n   "Bob", 38',
    ],
)
def test_each_table_of_restructuredtext_names_its_columns_on_the_lines_of_its_rows(table):
    note = f"Staff\n\n{table}\n\nEnd"
    lines = dict(zip(note.split("\n"), read_file("a.rst", note.encode()).sources[0].text.split("\n"), strict=True))
    assert [line for line in lines.values() if line] == ["Staff", *(f"| {row} |" for row in PAID), "End"]
    assert all("Ana" in line for before, line in lines.items() if "Ana" in before)


def wide_word(width):
    document = docx.Document()
    for r, row in enumerate(document.add_table(3, 2).rows):
        for c, cell in enumerate(row.cells):
            cell.text, cell._tc.grid_span = WIDE[r][c], width
    return "a.docx", saved(document)


def stretched(write):
    return lambda width: write([[part for text in row for part in (text, *[LEFT] * (width - 1))] for row in WIDE])


WIDE = grid("Shop|Vans\nOslo|1\nBern|2")


@pytest.mark.parametrize("write", [wide_word, stretched(html), stretched(calc), stretched(excel)])
def test_a_wider_span_is_no_more_work(write, monkeypatch):
    filled, spend = [], Merges.spend
    monkeypatch.setattr(Merges, "spend", lambda self, places: (filled.append(places), spend(self, places)))

    def places(width):
        filled.clear()
        assert blocks(*write(width)) == ["Shop: Oslo; Vans: 1", "Shop: Bern; Vans: 2"]
        return sum(filled)

    assert places(20) == places(1000)


@pytest.mark.parametrize("text", ["x", ""])
def test_a_table_whose_cells_all_reach_its_end_is_refused(text):
    row = f"<tr><td colspan=1000 rowspan=65534>{text}<td colspan=1000 rowspan=65534>{text}"
    with pytest.raises(Refusal, match="merged cells cover more than 100 times its size"):
        read_file("a.html", f"<table>{row * 1000}</table>".encode())


@pytest.mark.parametrize("filled", ["---", "--x", "-xx", "x--", "-x-"])
def test_a_first_column_with_no_name_and_with_gaps_leaves_the_header_in_place(filled):
    marks = [mark.strip("-") for mark in filled]
    text = ",Name,City\n" + "".join(f"{mark},P{n},Oslo\n" for n, mark in enumerate(marks))
    assert blocks("a.csv", text) == [f"{mark and 'x; '}Name: P{n}; City: Oslo" for n, mark in enumerate(marks)]
