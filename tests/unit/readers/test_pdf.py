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
