"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from lxml.etree import _Element as Element

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.draft import Draft, property_title
from recallq_workers.ingest.readers.file import File
from recallq_workers.ingest.readers.package import checked_package
from recallq_workers.ingest.readers.rows import write_table

_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)


def read(file: File) -> list[Source]:
    document = docx.Document(checked_package(file))
    draft = Draft()
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    opens_with_heading = False
    for block in _within(document.element.body, "w:p", "w:tbl"):
        if block.tag == qn("w:tbl"):
            write_table(draft, _rows(block, document))
            continue
        style = styles.get(_setting(block, "w:pPr", "w:pStyle") or "", "")
        text = _text(block, document).strip()
        if level := _heading_level(block, style):
            opens_with_heading = opens_with_heading or not draft
            draft.heading(level, text)
        elif text and not style.startswith("toc "):
            is_item = style.startswith("list") or _setting(block, "w:pPr", "w:numPr", "w:numId") not in (None, "0")
            draft.paragraph("- " * is_item + text)
    for relation in document.part.rels.values():
        if relation.reltype in _NOTES:
            for note in parse_xml(relation.target_part.blob):
                draft.paragraph(_text(note, None))
    properties = document.core_properties
    # Without properties, python-docx makes up some that are dated now.
    dates = [properties.created, properties.modified] if properties.created else []
    title = property_title(properties.title) or (draft.first_heading if opens_with_heading else None)
    return [draft.source(file, title=title, dates=dates)]


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """Children with these tags, also where a content control or a tracked change wraps them."""
    wanted = set(map(qn, tags))
    for child in parent:
        if child.tag in wanted:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _setting(element: Element, *path: str) -> str | None:
    found = element.find("/".join(map(qn, path)))
    return None if found is None else found.get(qn("w:val"), "")


def _heading_level(paragraph: Element, style: str) -> int | None:
    if named := re.fullmatch(r"title|heading (\d)", style):
        return int(named[1] or 1)
    outline = _setting(paragraph, "w:pPr", "w:outlineLvl")
    return int(outline) + 1 if outline and outline in "012345678" else None


def _text(element: Element, document: Document | None) -> str:
    """Links are resolved through `document`, if it is given."""
    if element.tag in _UNSEEN:
        return ""
    if element.tag in (qn("w:t"), qn("m:t")):
        return element.text or ""
    text = _CHARACTERS.get(element.tag) or "".join(_text(child, document) for child in element)
    if element.tag == qn("w:hyperlink") and document and (link := document.part.rels.get(element.get(qn("r:id")))):
        return text if link.target_ref == text else f"[{text}]({link.target_ref.replace(' ', '%20')})"
    if text[:1].isdigit() and _setting(element, "w:rPr", "w:vertAlign") == "superscript":  # 10³ is not 103
        return f"^{text}"
    return f"\n{text}\n" if element.tag == qn("w:p") else text


def _rows(table: Element, document: Document) -> Iterator[list[str]]:
    above: list[str] = []
    for row in _within(table, "w:tr"):
        cells: list[str] = []
        for cell in _within(row, "w:tc"):
            merged = _setting(cell, "w:tcPr", "w:vMerge") in ("", "continue") and len(cells) < len(above)
            cells.append(above[len(cells)] if merged else _text(cell, document))
            cells += [""] * (min(int(_setting(cell, "w:tcPr", "w:gridSpan") or 1), 100) - 1)
        yield cells
        above = cells
