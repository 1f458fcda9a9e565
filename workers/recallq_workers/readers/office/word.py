"""Word documents, as they read with every tracked change accepted."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from lxml.etree import _Element as Element

from recallq.wire.sources import Source
from recallq_workers.readers import inline
from recallq_workers.readers.attachments import embedded_text
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.file import File
from recallq_workers.readers.office.drawings import write_graphic
from recallq_workers.readers.office.parts import Package, Part, chosen
from recallq_workers.readers.office.word_paragraphs import PAGE_NUMBER, Paragraph, ParagraphReader
from recallq_workers.readers.office.word_styles import Numbering, Styles, W, is_on, settings_of
from recallq_workers.readers.package import local_name
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.merges import MAX_SPAN, Placed, Spanning, filled
from recallq_workers.readers.tables.rows import inline_table, write_table

_PAGE_OF = re.compile(rf"(?:\b(?:page|seite|p\.) ?)?{PAGE_NUMBER}(?: ?(?:of|von|de|sur|/) ?{PAGE_NUMBER})?", re.I)
_TWIPS_OF_A_SPACE = 120


def read(file: File) -> list[Source]:
    package = Package(file)
    document = _Document(package.main("document"))
    body = Draft()
    document.write(body, document.part.root, document.reader(document.part))
    draft = Draft()
    for line in dict.fromkeys(document.margins()):
        draft.paragraph(line)
    draft.markdown(body.text)
    title = package.title or (body.first_heading if body.text.startswith("#") else None)
    return [draft.source(file, title=title, dates=package.dates)]


class _Document:
    def __init__(self, part: Part) -> None:
        self.part, self._file = part, part.package.file
        self._styles = Styles(part)
        self._numbering = Numbering(part, self._styles)
        self._note_numbers: dict[tuple[str, str], int] = {}
        self._notes = {
            (kind, note.get(W + "id", "")): (note, reader)
            for kind in ("footnote", "endnote", "comment")
            for reader in map(self.reader, part.related(kind + "s"))
            for note in reader.part.root
        }

    def reader(self, part: Part) -> ParagraphReader:
        return ParagraphReader(part, self._styles, self._note_numbers)

    def margins(self) -> Iterator[str]:
        """The text of each page header and footer, less the number of the page."""
        for reference in self.part.root.iter(W + "headerReference", W + "footerReference"):
            section = settings_of(reference.getparent())
            if (part := self.part.follow(reference)) and (
                reference.get(W + "type") != "first" or is_on(section, "titlePg")
            ):
                draft = Draft()
                self.write(draft, part.root, self.reader(part), in_cell=True)
                if re.search(r"\w", text := _PAGE_OF.sub("", draft.text).strip(" \n|-–·;")):
                    yield f"Page {local_name(reference).removesuffix('Reference')}: {text}"

    def write(self, draft: Draft, parent: Element, reader: ParagraphReader, *, in_cell: bool = False) -> bool:
        """Writes the blocks within `parent`, and says whether all their text is bold."""
        code: list[Paragraph] = []
        is_bold = True
        for block in _within(parent, "p", "tbl", "altChunk"):
            paragraph = reader.read(block) if block.tag == W + "p" else None
            if paragraph and not in_cell and _continues_code(code, paragraph):
                code.append(paragraph)
                continue
            self._write_code(draft, code, reader)
            if paragraph:
                is_bold &= paragraph.is_bold
                is_deleted = block.find(f"{W}pPr/{W}rPr/{W}del") is not None and not paragraph.runs
                if not is_deleted:
                    self._write_paragraph(draft, paragraph, reader, in_cell=in_cell)
            elif block.tag == W + "tbl":
                self._write_table(draft, block, reader, in_cell=in_cell)
            elif chunk := reader.part.follow(block):
                draft.markdown(embedded_text(self._file, chunk.name, chunk.package.read(chunk.name)))
        self._write_code(draft, code, reader)
        return is_bold

    def _write_paragraph(self, draft: Draft, paragraph: Paragraph, reader: ParagraphReader, *, in_cell: bool) -> None:
        style, text = paragraph.settings.get("name", ""), paragraph.text
        label = self._numbering.label(paragraph.settings) or "-" * style.startswith("list bullet")
        notes = self._notes_of(paragraph)
        if (level := paragraph.heading_level) and not in_cell and text.strip():
            draft.heading(level, f"{label.strip('-')} {text}")
            draft.paragraph(notes)
        elif not re.fullmatch(r"toc \d", style):
            shown = label and (text.strip() or (in_cell and label != "-"))
            draft.paragraph(f"{label} {text.strip()}\n{notes}" if shown else f"{text}\n{notes}", keep_indents=True)
        self._write_floating(draft, paragraph, reader, in_cell=in_cell)

    def _write_code(self, draft: Draft, code: list[Paragraph], reader: ParagraphReader) -> None:
        """Empties `code`."""
        indents = (min(whole_number(line.settings.get("ind")) // _TWIPS_OF_A_SPACE, 80) for line in code)
        lines = (textwrap.indent(line.text, " " * indent) for line, indent in zip(code, indents, strict=True))
        draft.code(textwrap.dedent("\n".join(lines).replace("\xa0", " ")))
        for line in code:
            draft.paragraph(self._notes_of(line))
            self._write_floating(draft, line, reader, in_cell=False)
        code.clear()

    def _notes_of(self, paragraph: Paragraph) -> str:
        """Its footnotes and comments, which are kept with it so that they are quoted with it."""
        notes = []
        for key in paragraph.references:
            if key in self._notes:
                (note, reader), draft = self._notes.pop(key), Draft()
                self.write(draft, note, reader, in_cell=True)
                if key[0] == "comment":
                    notes.append(inline.comment(note.get(W + "author"), draft.text))
                else:
                    notes.append(f"[^{self._note_numbers[key]}]: {one_line(draft.text)}")
        return "\n".join(notes)

    def _write_floating(self, draft: Draft, paragraph: Paragraph, reader: ParagraphReader, *, in_cell: bool) -> None:
        for element in paragraph.floating:
            boxes = list(_within(element, "txbxContent"))
            for box in boxes:
                self.write(draft, box, reader, in_cell=in_cell)
            for graphic in () if boxes else element.iter("{*}graphicData"):
                if "wordprocessing" not in graphic.get("uri", ""):  # a shape without words
                    write_graphic(draft, graphic, reader.part)
            for art in element.iter("{*}textpath"):  # a watermark, such as DRAFT
                draft.paragraph(art.get("string", ""))
            if local_name(element) == "object":
                self._file.left_out("embedded objects")
            elif element.find(".//{*}imagedata") is not None:
                self._file.left_out("pictures")

    def _write_table(self, draft: Draft, table: Element, reader: ParagraphReader, *, in_cell: bool) -> None:
        rows = [row for row in _within(table, "tr") if row.find(f"{W}trPr/{W}del") is None]
        cells = [list(_within(row, "tc")) for row in rows]
        if sum(map(len, cells)) == 1 or (len(rows) == 1 and table.find(f".//{W}tbl") is not None):  # it is a frame
            for cell in (cell for row in cells for cell in row):
                self.write(draft, cell, reader, in_cell=in_cell)
        elif in_cell and next(table.iterancestors(W + "tc"), None) is not None:
            draft.paragraph(inline_table(self._rows(rows, cells, reader)))
        else:
            write_table(draft, self._rows(rows, cells, reader), header_is_usual=not in_cell)

    def _rows(self, rows: list[Element], cells: list[list[Element]], reader: ParagraphReader) -> Iterator[Row]:
        placed: dict[int, Placed] = {}
        in_header = True
        for number, (element, own) in enumerate(zip(rows, cells, strict=True)):
            settings = settings_of(element.find(W + "trPr"))
            above, row = placed.get(number - 1, {}), placed.setdefault(number, {})
            # Word repeats only the rows at the top, whatever others are marked, and none if all are.
            in_header = in_header and is_on(settings, "tblHeader") and rows[-1].find(f"{W}trPr/{W}tblHeader") is None
            column, left = whole_number(settings.get("gridBefore")), None
            for each in own:
                merging = settings_of(each.find(W + "tcPr"))
                if merging.get("vMerge") in ("", "continue") and column in above:
                    cell = above[column].cell._replace(from_above=True, is_header=in_header, note="")
                elif merging.get("hMerge") in ("", "continue") and left:
                    cell = left.cell._replace(from_left=True)
                else:
                    cell = self._cell(each, reader)._replace(is_header=in_header)
                width = max(1, min(whole_number(merging.get("gridSpan"), 1), MAX_SPAN))
                if left := Spanning(cell, width) if cell.text or cell.note else None:
                    row[column] = left
                column += width
        return filled(placed)

    def _cell(self, cell: Element, reader: ParagraphReader) -> Cell:
        draft = Draft()
        is_bold = self.write(draft, cell, reader, in_cell=True)
        lines = draft.text.splitlines()
        notes = [line for line in lines if line.startswith(("[Comment", "[^"))]
        text = " ".join(line for line in lines if line not in notes)
        return Cell(one_line(text), is_bold=is_bold, note=" ".join(notes))


def _continues_code(code: list[Paragraph], paragraph: Paragraph) -> bool:
    if paragraph.heading_level or paragraph.settings.get("numId", "0") != "0":
        return False
    return paragraph.is_code or (bool(code) and not paragraph.text.strip())


def _within(parent: Iterable[Element], *names: str) -> Iterator[Element]:
    """Children with these names, also where a content control or a tracked change wraps them."""
    for child in parent:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in ("del", "moveFrom"):
            yield from _within(chosen(child) if name == "AlternateContent" else child, *names)
