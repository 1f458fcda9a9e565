"""Paragraphs, lists, tables and frames, which all kinds of OpenDocument share."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from recallq_workers.readers import inline
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.equations import from_mathml
from recallq_workers.readers.file import File
from recallq_workers.readers.inline import Run, Script
from recallq_workers.readers.opendocument.grid import rows_of
from recallq_workers.readers.opendocument.styles import Numbering, Settings, Styles, attributes
from recallq_workers.readers.package import local_name
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.rows import inline_table, write_table

_UNSEEN = {"tracked-changes", "table-of-content", "alphabetical-index", "forms", "page-number", "page-count", "notes"}
_UNSEEN |= {"binary-data", "page-thumbnail", "title", "desc", "creator", "date", "creator-initials", "ruby-text"}
_SPACE = re.compile(r"[ \t\r\n]+")


@dataclass(slots=True)
class _Paragraph:
    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    floating: list[Element] = field(default_factory=list)
    is_bold: bool = True
    is_monospaced: bool = True


class Content:
    def __init__(self, file: File, styles: Styles, embedded: Callable[[Element], Element | None]) -> None:
        """`embedded` gives the root of the formula or chart that a `draw:object` stands for."""
        self._file, self._styles, self._embedded = file, styles, embedded
        self._outline = styles.numbering("")
        self._lists: dict[str, Numbering] = {}
        self._all_bold = True
        self._cells_open = 0

    def write(self, draft: Draft, blocks: Iterable[Element], look: Settings, label: str = "") -> None:
        """`label` is the number or bullet of the first paragraph."""
        code: list[str] = []
        for block in blocks:
            name = local_name(block)
            if name in ("p", "h"):
                paragraph, style = self._paragraph(block, look)
                text = inline.joined(paragraph.runs)
                is_code = "Preformatted" in style or (paragraph.is_monospaced if text.strip() else bool(code))
                if is_code and name == "p" and not (label or paragraph.notes or paragraph.floating or self._cells_open):
                    code.append(text)
                    continue
            draft.code("\n".join(code))
            code = []
            if name in ("p", "h"):
                self._write_paragraph(draft, block, paragraph, label, is_title="Title" in style.split())
                label = ""
            else:
                self._write_block(draft, block, look)
        draft.code("\n".join(code))

    def text(self, blocks: Iterable[Element], look: Settings | None = None) -> str:
        draft = Draft()
        self._cells_open += 1
        self.write(draft, blocks, look or {})
        self._cells_open -= 1
        return draft.text

    def _write_paragraph(self, draft: Draft, block: Element, found: _Paragraph, label: str, *, is_title: bool) -> None:
        text, about = inline.joined(found.runs), attributes(block)
        if (is_title or local_name(block) == "h") and not self._cells_open and text.strip():
            level = max(1, min(whole_number(about.get("outline-level"), 1), 10))
            if not (label or is_title or about.get("is-list-header") == "true"):
                label = self._outline.label(level, about.get("start-value"))
            draft.heading(level, f"{label.strip('-')} {text}")
            text = ""
        draft.paragraph("\n".join([f"{label} {text}" if label and text else text, *found.notes]), keep_indents=True)
        self.write(draft, found.floating, {})

    def _write_block(self, draft: Draft, block: Element, look: Settings) -> None:
        match name := local_name(block):
            case "list":
                self._write_list(draft, block, look, None, 1)
            case "table" if self._cells_open > 1 or next(block.iterancestors("{*}table-cell"), None) is not None:
                draft.paragraph(inline_table(self.rows(block)))
            case "table":
                write_table(draft, self.rows(block))
            case "annotation":
                draft.paragraph(self._comment(block))
            case "object" if (root := self._embedded(block)) is not None:
                self._write_object(draft, root)
            case "object" | "object-ole":
                self._file.left_out("embedded objects")
            case "image" if block.getprevious() is None:  # a later one is the likeness of an object
                self._file.left_out("pictures")
            case _ if name not in _UNSEEN and attributes(block).get("display") != "none":
                self.write(draft, block, look)

    def _write_object(self, draft: Draft, root: Element) -> None:
        if local_name(root) == "math":
            draft.paragraph(from_mathml(root))
            return
        if titles := [self.text(title) for title in root.iter("{*}title", "{*}subtitle") if len(title)]:
            draft.paragraph("Chart: " + "; ".join(titles))
        for table in root.iter("{*}table"):
            write_table(draft, self.rows(table))

    def _write_list(self, draft: Draft, items: Element, look: Settings, outer: Numbering | None, depth: int) -> None:
        about = attributes(items)
        style = about.get("style-name", "?")
        continued = self._lists.get(style) if about.get("continue-numbering") == "true" else None
        numbering = (
            outer or self._lists.get(about.get("continue-list", "")) or continued or self._styles.numbering(style)
        )
        self._lists[style] = self._lists[about.get("id", style)] = numbering
        for item in items:
            for position, block in enumerate(item):
                if local_name(block) == "list":
                    self._write_list(draft, block, look, numbering, depth + 1)
                elif position or local_name(item) == "list-header":
                    self.write(draft, [block], look)
                else:
                    self.write(draft, [block], look, numbering.label(depth, attributes(item).get("start-value")))

    def _paragraph(self, element: Element, look: Settings) -> tuple[_Paragraph, str]:
        paragraph, own = _Paragraph(), self._styles.settings(attributes(element).get("style-name", ""))
        self._inline(element, look | own, paragraph)
        self._all_bold &= paragraph.is_bold
        return paragraph, own.get("names", "")

    def _inline(self, element: Element, look: Settings, paragraph: _Paragraph) -> None:
        self._add(element.text, look, paragraph)
        for child in element:
            about = attributes(child)
            match name := local_name(child):
                case "s" | "tab" | "line-break":
                    spaces = " " * min(whole_number(about.get("c"), 1), 200)
                    paragraph.runs.append(Run({"s": spaces, "tab": "\t"}.get(name, "\n")))
                case "note":
                    mark = f"[^{child.findtext('{*}note-citation')}]"
                    paragraph.runs.append(Run(mark))
                    paragraph.notes.append(f"{mark}: {one_line(self.text(child.findall('{*}note-body')))}")
                case "annotation":
                    paragraph.notes.append(self._comment(child))
                case "frame" if (formula := self._formula(child)) is not None:
                    paragraph.runs.append(Run(formula))
                case "a" if "//" in about.get("href", ""):
                    first = len(paragraph.runs)
                    self._inline(child, look, paragraph)
                    paragraph.runs[first:] = [Run(inline.link(inline.joined(paragraph.runs[first:]), about["href"]))]
                case _ if ":drawing:" in str(child.tag):
                    paragraph.floating.append(child)
                case _ if name not in _UNSEEN or (":text:" in str(child.tag) and name in ("title", "date", "creator")):
                    self._inline(child, look | self._styles.settings(about.get("style-name", "")), paragraph)
            self._add(child.tail, look, paragraph)

    def _add(self, text: str | None, look: Settings, paragraph: _Paragraph) -> None:
        if text and look.get("display") == "none":
            self._file.left_out("hidden words")
        elif text:
            is_struck = look.get("text-line-through-style", "none") != "none"
            paragraph.runs.append(Run(_SPACE.sub(" ", text), is_struck, _script(look.get("text-position", "0"))))
            if text.strip():
                paragraph.is_bold &= look.get("font-weight") == "bold"
                paragraph.is_monospaced &= inline.is_monospaced(look.get("font-name", ""))

    def _formula(self, frame: Element) -> str | None:
        root = next(map(self._embedded, frame.findall("{*}object")), None)
        return from_mathml(root) if root is not None and local_name(root) == "math" else None

    def _comment(self, annotation: Element) -> str:
        return inline.comment(annotation.findtext("{*}creator"), self.text(annotation))

    def rows(self, table: Element) -> Iterator[Row]:
        return rows_of(table, lambda cell, style: self._cell(cell, self._styles.settings(style)))

    def _cell(self, cell: Element, look: Settings) -> Cell:
        outer, self._all_bold = self._all_bold, True
        text = one_line(self.text((block for block in cell if local_name(block) != "annotation"), look))
        is_bold, self._all_bold = self._all_bold, outer
        about = attributes(cell)
        if about.get("value-type") == "date" and re.search(r"\d[/.]\d+[/.]\d", text):  # year first, as in Excel files
            text = about.get("date-value", text).removesuffix("T00:00:00").replace("T", " ")
        return Cell(text, is_bold=is_bold, note=" ".join(map(self._comment, cell.findall("{*}annotation"))))


def _script(position: str) -> Script:
    if position.startswith(("sub", "-")):
        return "sub"
    return "" if position.startswith("0") else "super"
