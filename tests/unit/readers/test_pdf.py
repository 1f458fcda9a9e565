import shutil

import pypdfium2
import pytest

from recallq_workers.ingest.cutting import cut
from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from recallq_workers.readers.sandbox import Sandbox
from tests.documents import blocks, pdf, text_at

FERRY = ["The ferry to the island leaves from the", "north pier at seven each morning and", "returns before dusk."]
MUSEUM = ["The museum is closed on Mondays and", "for the whole of January, and tours", "cost six euros."]
BATHS = ["The baths are warm all year round and", "stay open until late on the first day", "of each month."]


def read(*pages, **more):
    return blocks("a.pdf", pdf(*pages, **more))


def table(rows, top=700, step=16, lefts=(72, 200, 330)):
    return "".join(
        text_at(left, top - step * number, text)
        for number, row in enumerate(rows)
        for left, text in zip(lefts, row.split("|"), strict=False)
        if text
    )


@pytest.mark.parametrize("order", [lambda at: at, lambda at: at[::-1], lambda at: (-at[0], at[1]), lambda at: -at[1]])
@pytest.mark.parametrize("columns", [[FERRY, MUSEUM], [FERRY, MUSEUM, BATHS]])
def test_columns_are_read_one_after_the_other_however_they_are_drawn(columns, order):
    places = sorted(((column, row) for column in range(len(columns)) for row in range(3)), key=order)
    page = "".join(text_at(20 + 195 * column, 680 - 12 * row, columns[column][row]) for column, row in places)
    page += text_at(20, 600, "Ask at the harbour office for the times in winter, which change from year to year.")
    page += text_at(150, 720, "A guide to the island", size=18)
    assert read(page)[:-1] == ["# A guide to the island", *(" ".join(column) for column in columns)]


@pytest.mark.parametrize("header_on_every_page", [True, False])
def test_a_table_keeps_its_header_across_pages(header_on_every_page):
    header = ["Depot|Vans|Note"]
    pages = [
        table((header if header_on_every_page or not n else []) + [f"Town {n}a|{n}|shut", f"Town {n}b||open"], top=750)
        + text_at(300, 30, f"Page {n + 1}")
        for n in range(4)
    ]
    rows = [(f"Depot: Town {n}a; Vans: {n}; Note: shut", f"Depot: Town {n}b; Note: open") for n in range(4)]
    assert read(*pages) == [row for pair in rows for row in pair]


def test_another_table_at_the_top_of_the_next_page_has_its_own_header():
    pages = table(["Who|Role|Pay", "Ana|Cook|31", "Bob|Host|38"]), table(["Van|Plate|Miles", "Blue|K1|842"])
    assert read(*pages)[-1] == "Van: Blue; Plate: K1; Miles: 842"


def test_names_that_are_centred_and_cells_that_stand_around_the_middle_of_their_row_find_their_place():
    page = "".join(text_at(left, 700, name, font="B") for left, name in ((72, "Plan"), (230, "Covers"), (400, "Price")))
    page += text_at(150, 682, "One crossing a day with a bicycle,") + text_at(150, 670, "on weekdays")
    page += table(["Basic||12.00", "Gold|Everything|40.00"], top=676, step=24, lefts=(72, 150, 450))
    assert read(page) == [
        "Plan: Basic; Covers: One crossing a day with a bicycle, on weekdays; Price: 12.00",
        "Plan: Gold; Covers: Everything; Price: 40.00",
    ]


def test_a_cell_that_wraps_stays_in_its_row_and_the_text_around_a_table_stays_text():
    page = text_at(72, 720, "These depots are open to all of our drivers, on any day of the week, as follows.")
    page += table(["Depot|Note|Vans", "Oslo|open late on|4", "|most days|", "Bern|shut|12"], step=12)
    assert read(page + text_at(72, 652, "Ask first."))[1:] == [
        "Depot: Oslo; Note: open late on most days; Vans: 4",
        "Depot: Bern; Note: shut; Vans: 12",
        "Ask first.",
    ]


def test_a_header_of_two_levels_without_borders_gives_each_value_both():
    page = text_at(215, 716, "2024") + text_at(375, 716, "2025")
    page += table(["Shop|Sales|Cost|Sales|Cost", "Oslo|1|2|3|4", "Bern|5|6|7|8"], lefts=(72, 180, 250, 340, 410))
    assert read(page)[0] == "Shop: Oslo; 2024 Sales: 1; 2024 Cost: 2; 2025 Sales: 3; 2025 Cost: 4"


def test_drawn_borders_divide_cells_and_a_missing_one_merges_them():
    borders = "70 664 300 48 re 198 664 m 198 712 l 328 664 m 328 712 l 70 696 m 370 696 l 198 680 m 370 680 l S\n"
    assert read(borders + table(["Team|Member|Desk", "Ops|Ana|A1", "|Bob|A2"])) == [
        "Team: Ops; Member: Ana; Desk: A1",
        "Team: Ops; Member: Bob; Desk: A2",
    ]


def figures(lefts, top=684, step=16):
    return table(["Oslo|11|12|13|14|15", "Bern|21|22|23|24|25"], top=top, step=step, lefts=lefts)


LEFTS = (72, 154, 214, 274, 334, 394)
LOANS = "Shop|Books|Films|Games|Toys|Maps"
GROUPS = text_at(226, 716, "Adults") + text_at(371, 716, "Children")
UPRIGHTS = "70 662 380 66 re 70 696 m 450 696 l 150 662 m 150 728 l 330 662 m 330 728 l "


@pytest.mark.parametrize(
    "rules",
    [
        "",
        "150 712 m 325 712 l 335 712 m 450 712 l S\n",
        UPRIGHTS + "S\n",
        UPRIGHTS + "70 680 m 450 680 l " + "".join(f"{x} 662 m {x} 712 l " for x in (210, 270, 390)) + "S\n",
        "70 696 380 32 re 150 696 m 150 728 l 330 696 m 330 728 l S\n",
    ],
    ids=["none", "under each name", "between groups", "between columns", "around the header"],
)
def test_a_name_over_a_group_of_columns_goes_to_each_whatever_rules_are_drawn(rules):
    parsed = read_file("a.pdf", pdf(rules + GROUPS + table([LOANS], lefts=LEFTS) + figures(LEFTS)))
    assert parsed.sources[0].text.split("\n\n")[0] == (
        "Shop: Oslo; Adults Books: 11; Adults Films: 12; Adults Games: 13; Children Toys: 14; Children Maps: 15"
    )
    assert parsed.warnings == []


@pytest.mark.parametrize(
    ("header", "first_row"),
    [
        (
            text_at(154, 720, "Adults") + text_at(334, 720, "Children") + table([LOANS], lefts=LEFTS),
            "Shop: Oslo; Books: 11; Films: 12; Games: 13; Toys: 14; Maps: 15",
        ),
        (
            table(["|Adults|Children"], top=720, lefts=LEFTS) + table(["Shop|Sum|Mean|Sum|Mean|Rest"], lefts=LEFTS),
            "Oslo; 11; 12; 13; 14; 15",
        ),
        (table(["Shop|Loans in the spring|||Rest"], lefts=LEFTS), "Oslo; 11; 12; 13; 14; 15"),
        ("", "Oslo; 11; 12; 13; 14; 15"),
    ],
    ids=["groups without ends", "names that repeat", "too few names", "no header"],
)
def test_a_name_whose_columns_are_unclear_labels_nothing_and_is_reported(header, first_row):
    rows = figures(LEFTS) + table(["Riga|31|32|33|34|35"], top=652, lefts=LEFTS)
    parsed = read_file("a.pdf", pdf([(700, 10, "Loans")], header + rows))
    assert first_row in parsed.sources[0].text.split("\n\n")
    assert [warning[-25:] for warning in parsed.warnings] == ["r without their labels: 2"]


def test_groups_of_unlike_sizes_go_by_their_names_middles_although_names_repeat():
    page = (
        text_at(183, 716, "Sales") + text_at(332, 716, "Costs") + table(["Shop|2024|2025|2023|2024|2025"], lefts=LEFTS)
    )
    assert "Sales 2025: 12; Costs 2023: 13; Costs 2024: 14" in read(page + figures(LEFTS))[0]


def test_a_bold_total_is_no_header():
    page = "".join(text_at(x, 716, text, font="B") for x, text in ((72, "All"), (200, "1,200"), (330, "3.5")))
    assert read(page + table(["Oslo|700|1.5", "Bern|500|2.0"]))[1] == "Oslo; 700; 1.5"


def test_a_dense_table_keeps_its_columns_and_a_number_its_spaces():
    rows = [
        "Crime|Total|Men|Boys",
        "Theft . . . . . . . .|1 204|3 105|7 008",
        "Fraud by|||",
        "post . . . . . . . . .|2 310|4 220|6 115",
    ]
    assert read(table(rows, step=11, lefts=(72, 144, 175, 206))) == [
        "Crime: Theft; Total: 1 204; Men: 3 105; Boys: 7 008",
        "Crime: Fraud by post; Total: 2 310; Men: 4 220; Boys: 6 115",
    ]


def test_a_currencys_sign_at_the_left_of_its_cell_stays_with_its_amount():
    rows = ["Item||2025||2024", "Sales|$|1,200|$|1,100", "Fees||310||290"]
    assert read(table(rows, lefts=(72, 200, 230, 300, 330)))[0] == "Item: Sales; 2025: $ 1,200; 2024: $ 1,100"


RULING = [
    "The tenant said that the repair was promised within",
    "two weeks of her letter. No one came to the flat, and",
    "the ceiling fell in. The landlord replied that the letter",
    "had been sent to an office that was closed, and that",
    "he first heard of the leak from one of the neighbours",
] * 3


@pytest.mark.parametrize(("left", "every", "first"), [(50, 1, 1), (76, 1, 118), (400, 5, 1)])
def test_numbers_that_count_lines_are_left_out_even_on_a_short_last_page(left, every, first):
    def page(lines, first):
        numbers = [str(n) if n % every == 0 else "" for n in range(first, first + len(lines))]
        return table(map("|".join, zip(numbers, lines, strict=True)), step=22, lefts=(left, 100))

    end = ["Signed:", "Ana Lund", "Clerk"]
    assert read(page(RULING, first), page(end, first + 15)) == [" ".join(RULING), "\n".join(end)]


@pytest.mark.parametrize(
    "rows",
    [
        ["No.|Text", *(f"{n}|{line}" for n, line in enumerate(RULING[:5], 1))],
        [f"{n}|{line}|Ana" for n, line in enumerate(RULING[:5], 1)],
        [f"{n}|{line.capitalize()}" for n, line in enumerate(RULING[:5], 1)],
    ],
    ids=["under a name", "beside further cells", "before items"],
)
def test_the_numbers_of_rows_and_items_are_kept(rows):
    assert "5; " in read(table(rows, lefts=(50, 100, 400)))[-1]


BOXES = {
    "an outline": "0 0 10 10 re S",
    "four lines": "0 0 m 10 0 l S 10 0 m 10 10 l S 0 10 m 10 10 l S 0 0 m 0 10 l S",
    "four bars": "0 0 10 .6 re f 0 9.4 10 .6 re f 0 0 .6 10 re f 9.4 0 .6 10 re f",
    "white on black": "0 0 10 10 re f q 1 g .7 .7 8.6 8.6 re f Q",
    "a circle": "5 0 m 7.8 0 10 2.2 10 5 c 10 7.8 7.8 10 5 10 c 2.2 10 0 7.8 0 5 c 0 2.2 2.2 0 5 0 c S",
}
MARKS = {
    "a cross": "0 0 m 10 10 l 0 10 m 10 0 l S",
    "a tick that overshoots": "2 5 m 4 2 l 13 13 l S",
    "a block": "3 3 4 4 re f",
    "a letter": text_at(1.7, 1.5, "X"),
}


def at(left, height, operators):
    return f"q 1 0 0 1 {left} {height} cm {operators} Q\n"


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("box", BOXES)
def test_a_drawn_check_box_is_spelled_out(box, mark):
    page = table(["Alarm works:|Yes|No"], lefts=(72, 160, 210)) + at(146, 699, BOXES[box]) + at(196, 699, BOXES[box])
    page += at(196, 699, MARKS[mark])
    assert read(page) == read("0 1 -1 0 792 0 cm\n" + page) == ["Alarm works: [ ] Yes [x] No"]


def test_check_boxes_in_columns_are_values_and_never_names():
    def form(*header):
        page = table([*header, "Roof", "Door"], top=700 + 20 * len(header), step=20)
        page += "".join(at(left, height, BOXES["an outline"]) for left in (200, 330) for height in (699, 679))
        return read(page + at(200, 699, MARKS["a cross"]) + at(330, 679, MARKS["a cross"]))

    assert form("Part|Good|Bad") == ["Part: Roof; Good: [x]; Bad: [ ]", "Part: Door; Good: [ ]; Bad: [x]"]
    assert form() == ["Roof; [x]; [ ]", "Door; [ ]; [x]"]


@pytest.mark.parametrize(
    "drawing",
    ["0 0 10 10 re f", "1 0 0 rg 0 0 10 10 re f", BOXES["a circle"], "-10 0 10 10 re 0 0 10 10 re S"],
    ids=["a bullet", "a chart's key", "a ring", "cells for letters"],
)
def test_other_small_shapes_are_no_check_boxes(drawing):
    assert read(at(86, 699, drawing) + text_at(100, 700, "North")) == ["North"]


def test_the_points_of_a_chart_are_no_check_boxes():
    assert read(text_at(72, 700, "40") + at(300, 699, BOXES["an outline"])) == ["40"]


def test_a_page_that_is_turned_reads_as_one_that_is_not():
    page = table(["Depot|Vans|Bays", "Oslo|4|1", "Bern|6|2"], top=500)
    assert read("0 1 -1 0 612 0 cm\n" + page, page_entries="/Rotate 90") == read(page)


def test_the_values_of_a_form_stand_by_their_labels_and_comments_are_kept():
    page = (
        text_at(72, 700, "Policy:") + text_at(90, 670, "Urgent") + text_at(90, 640, "Paid") + text_at(72, 610, "Town:")
    )
    box = "/Subtype/Widget/FT/Btn/AP<</N<</Yes 3 0 R/Off 3 0 R>>>>"
    annotations = [
        "/Subtype/Widget/FT/Tx/T(a)/V(HX-7)/Rect[200 695 400 712]",
        f"{box}/T(b)/V/Yes/AS/Yes/Rect[72 668 84 680]",
        f"{box}/T(c)/V/Off/AS/Off/Rect[72 638 84 650]",
        "/Subtype/Widget/FT/Ch/Ff 131072/T(d)/Opt[[(1)(Oslo)][(2)(Bern)]]/V(2)/Rect[200 605 400 622]",
        "/Subtype/Widget/FT/Tx/T(e)/TU(Amount)/V(80)/Rect[200 500 400 520]",
        "/Subtype/Widget/FT/Tx/Ff 8192/T(f)/V(hunter2)/Rect[200 400 400 420]",
        "/Subtype/Text/T(Ana)/Contents(Check this)/Rect[0 0 9 9]",
    ]
    assert read(page, annotations=annotations) == [
        *("Policy: HX-7", "[x] Urgent", "[ ] Paid", "Town: Bern", "Amount: 80"),
        "[Comment by Ana: Check this]",
    ]


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("mx-", "backup", "mx-backup"),
        ("data-", "center", "data-center"),
        ("ERR-", "4012", "ERR-4012"),
        ("non-", "European", "non-European"),
        ("well-", "known", "well-known"),
        ("state-of-", "the-art", "state-of-the-art"),
        ("inter-", "national", "international"),
        ("check-", "list", "checklist"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_is_kept_if_it_belongs_to_the_word(end, start, word):
    lines = [f"When the main server is down, what counts most is the {end}", f"{start} thing."]
    [text, _] = read([(700, 10, lines[0]), (688, 10, lines[1]), (600, 10, "The data-center has a checklist.")])
    assert text.endswith(f"the {word} thing.")


def test_the_letters_of_an_arabic_ligature_are_in_order():
    # Glyphs are drawn from the left. The "d" is lam-alef, and the "f" is lam-meem.
    assert read(text_at(300, 700, "fg edcba", font="A")) == ["السلام علم"]


def test_struck_and_raised_text_is_marked_and_code_is_fenced():
    page = "BT /F 10 Tf 72 700 Td (You may not dig 10) Tj /F 6 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts (, ever.) Tj ET\n"
    page += "114 703 m 129 703 l S\n" + text_at(72, 670, "if up:", font="M") + text_at(96, 658, "a   = 1", font="M")
    assert read(page) == ["You may ~~not~~ dig 10^3, ever.", "```\nif up:\n    a   = 1\n```"]


def test_dots_that_lead_to_a_price_are_no_table_of_contents():
    assert read([(700, 10, "Soup ........ 12"), (680, 10, "Cake ........ 9")]) == ["Soup … 12", "Cake … 9"]


@pytest.fixture(scope="module")
def scan():
    """Its first page is a picture of text."""
    document = pypdfium2.PdfDocument(pdf([(700 - 16 * n, 12, line) for n, line in enumerate(FERRY)]))
    picture = document[0].render(scale=2, grayscale=True, crop=(50, 650, 300, 70))
    pixels = bytes(picture.buffer).hex()
    size = f"/W {picture.stride} /H {picture.height} /CS /G /BPC 8 /F /AHx"
    return f"q 262 0 0 72 50 650 cm BI {size} ID {pixels}> EI Q"


def test_a_scanned_page_is_read_by_tesseract_and_each_of_its_fragments_says_so(scan):
    assert shutil.which("tesseract"), "install tesseract-ocr"
    with Sandbox() as sandbox:
        parsed = sandbox.read("a.pdf", pdf(scan, [(700, 10, "Typed.")]))
    assert [(each.heading, each.text) for each in cut(parsed.sources[0].text)] == [
        ("Page 1 (read by OCR)", " ".join(FERRY)),
        ("Page 2", "Typed."),
    ]
    assert parsed.sources[0].metadata == {"ocr": True}
    assert parsed.warnings == ["has pages that were read by OCR, which may misread words and figures: 1"]


def test_without_tesseract_a_scan_is_refused_with_what_to_install(scan, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Refusal, match="install Tesseract"):
        read_file("a.pdf", pdf(scan))
