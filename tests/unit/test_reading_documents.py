import zipfile
from datetime import UTC, date, datetime
from io import BytesIO
from typing import get_args

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from recallq.wire.files import Format
from recallq_workers.readers import formats
from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from recallq_workers.readers.sandbox import Sandbox
from tests.documents import pdf, saved, zipped

DAY = datetime(2026, 3, 14, tzinfo=UTC)
LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>"


def parts(source):
    """The text of each page, slide or sheet."""
    data, starts = source.text.encode(), [location.start for location in source.locations]
    return {
        location.page or location.slide or location.sheet: data[location.start : end].decode().strip()
        for location, end in zip(source.locations, [*starts[1:], None], strict=True)
    }


def test_every_format_has_a_reader():
    assert set(formats._READERS) == set(get_args(Format))


def test_a_pdf_has_pages_headings_and_paragraphs_and_its_running_head_once():
    def page(number, title):
        return [
            (760, 10, "Acme handbook"),
            (690, 16, title),
            (660, 10, "The vault is sealed every night by the keeper who is on"),
            (648, 10, "duty."),
            (620, 10, "Nobody else has a key."),
            (40, 10, f"Page {number} of 4"),
        ]

    data = pdf(page(1, "Oslo"), None, page(3, "Rome"), page(4, "Bern"))
    read = read_file("handbook.pdf", data)
    body = "\n\nThe vault is sealed every night by the keeper who is on duty.\n\nNobody else has a key."
    head = "Page header: Acme handbook\n\n"
    assert parts(read.sources[0]) == {1: f"{head}# Oslo{body}", 3: "# Rome" + body, 4: "# Bern" + body}
    assert read.sources[0].occurred_at == DAY
    assert read.warnings == ["has pages that are pictures without text, which were left out: 2"]


def test_a_word_document_reads_with_its_changes_accepted():
    document = docx.Document()
    document.core_properties.modified = DAY
    document.add_heading("Vault", 1)
    paragraph = document.add_paragraph("Ask ")
    for change in ("del", "ins"):
        run = "<w:delText>Bob</w:delText>" if change == "del" else "<w:t>Ana</w:t>"
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{run}</w:r></w:{change}>"))
    document.add_paragraph("Seal it", style="List Bullet")
    table = document.add_table(3, 2)
    for (row, column), text in {(0, 0): "Site", (0, 1): "Keeper", (1, 1): "Chen", (2, 1): "Dee"}.items():
        table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Oslo"
    [source] = read_file("a.docx", saved(document)).sources
    assert source.text == "# Vault\n\nAsk Ana\n\n- Seal it\n\nSite: Oslo; Keeper: Chen\n\nSite: Oslo; Keeper: Dee\n"
    assert (source.title, source.occurred_at) == ("Vault", DAY)


def test_a_presentation_has_slides_and_notes():
    deck = pptx.Presentation()
    first, second = deck.slides.add_slide(deck.slide_layouts[1]), deck.slides.add_slide(deck.slide_layouts[6])
    first.shapes.title.text, first.placeholders[1].text = "Pläne", "Grow\nHire"
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Thanks"
    second.notes_slide.notes_text_frame.text = "Mention Oslo"
    [source] = read_file("a.pptx", saved(deck)).sources
    assert parts(source) == {1: "# Pläne\n\nGrow\nHire", 2: "# Slide 2\n\nThanks\n\nNotes: Mention Oslo"}


def test_a_workbook_has_sheets_whose_values_read_as_shown():
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Sales")
    for row in (["First quarter"], [], [None, "site", "opened", "share"], [None, "Oslo", date(2026, 3, 14), 0.07]):
        sheet.append(row)
    sheet["D4"].number_format = "0%"
    hidden = workbook.create_sheet("Pay")
    hidden["A1"], hidden.sheet_state = "secret", "hidden"
    read = read_file("a.xlsx", saved(workbook))
    assert parts(read.sources[0]) == {"Sales": "# Sales\n\nFirst quarter\n\nsite: Oslo; opened: 2026-03-14; share: 7%"}
    assert read.warnings == ["its hidden sheet 'Pay' was left out"]


def bomb():
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.filelist[0].file_size = 300 << 20
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("scan.pdf", pdf(None, None), "scanned_file"),
        ("locked.pdf", pdf([(700, 10, "Text")], trailer=LOCKED), "encrypted_file"),
        ("locked.xlsx", bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le"), "encrypted_file"),
        ("cut.pdf", pdf([(700, 10, "Text")])[:60], "broken_file"),
        ("cut.docx", saved(docx.Document())[:2000], "broken_file"),
        ("other.pptx", saved(docx.Document()), "broken_file"),
        ("bomb.docx", bomb(), "limit_exceeded"),
        ("photos.zip", zipped({"a.jpg": "x"}), "unsupported_format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, code):
    with pytest.raises(Refusal) as caught:
        read_file(name, data)
    assert caught.value.code == code
    assert "Error" not in str(caught.value)


def test_the_sandbox_gives_what_the_reader_gives_and_outlives_a_file_that_takes_too_long():
    note = b"---\ndate: 2026-03-14\ntags: [a]\n---\nText"
    with Sandbox(cpu_seconds=0.8) as sandbox:
        with pytest.raises(Refusal, match=r"limit of 0\.8 s"):
            sandbox.read("slow.csv", b"a,b\n" + b",\n" * 20_000_000)
        with pytest.raises(Refusal, match="holds no text"):
            sandbox.read("empty.md", b"")
        assert sandbox.read("a.md", note) == read_file("a.md", note)


def test_the_sandbox_refuses_a_file_that_takes_too_much_memory():
    with Sandbox(memory_bytes=256 << 20) as sandbox, pytest.raises(Refusal, match="256 MiB of memory"):
        sandbox.read("wide.json", b"[" + b"[]," * 6_000_000 + b"[]]")


def test_a_sound_file_is_not_blamed_for_a_reader_that_was_killed():
    with Sandbox() as sandbox:
        sandbox.read("a.md", b"One")
        sandbox._child[0].kill()
        assert sandbox.read("b.md", b"Two").sources[0].text == "Two"
