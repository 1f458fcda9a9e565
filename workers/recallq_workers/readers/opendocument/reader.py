"""An OpenDocument file of any kind, zipped or flat."""

import posixpath
import re

from lxml.etree import _Element as Element

from recallq.wire.sources import Source
from recallq_workers.readers.draft import Draft, one_line, property_title
from recallq_workers.readers.file import Encrypted, File
from recallq_workers.readers.opendocument.content import Content
from recallq_workers.readers.opendocument.styles import Styles, attributes
from recallq_workers.readers.package import local_name, open_package, parse_xml
from recallq_workers.readers.tables.rows import sheet_heading, write_sheet

_PAGE_WORDS = re.compile(r"(?:page|seite)?\s*(?:of|von|/)?|\?+.*", re.IGNORECASE)


def read(file: File) -> list[Source]:
    archive = None if file.data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else open_package(file)
    members = set(archive.namelist()) if archive else set()

    def part(name: str) -> Element | None:
        return parse_xml(archive.read(name)) if archive and name in members else None

    def embedded(reference: Element) -> Element | None:
        if address := attributes(reference).get("href"):
            return part(f"{posixpath.normpath(address)}/content.xml")
        return next((inner for inner in reference if local_name(inner) in ("math", "document")), None)

    manifest = part("META-INF/manifest.xml")
    if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
        raise Encrypted
    flat = None if archive else parse_xml(file.data)
    root, styles, meta = (part(f"{name}.xml") if flat is None else flat for name in ("content", "styles", "meta"))
    if root is None:
        raise ValueError("no content")
    content = Content(file, Styles([root] if styles is None else [styles, root]), embedded)
    body, draft = root.findall("{*}body/*")[0], Draft()
    if local_name(body) == "spreadsheet":
        _write_sheets(file, draft, content, root)
    elif local_name(body) == "text":
        if styles is not None:  # its automatic styles have the same names as those of the content
            _write_margins(draft, Content(file, Styles([styles]), embedded), styles)
        content.write(draft, body, {})
    else:
        _write_slides(draft, content, body)
    about = {} if meta is None else {local_name(each): each.text for each in meta.findall("{*}meta/*")}
    is_titled = local_name(body) != "spreadsheet" and draft.text.startswith("#") and draft.first_heading != "Slide 1"
    title = property_title(about.get("title")) or (draft.first_heading if is_titled else None)
    return [draft.source(file, title=title, dates=filter(None, map(about.get, ("creation-date", "date"))))]


def _write_margins(draft: Draft, content: Content, styles: Element) -> None:
    found = {}
    for margin in styles.findall("{*}master-styles/{*}master-page/*"):
        kind = local_name(margin).partition("-")[0]
        if kind in ("header", "footer") and attributes(margin).get("display") != "false":
            found[content.text(margin).strip(" \n|-–")] = kind
    for text, kind in found.items():
        if not _PAGE_WORDS.fullmatch(text):
            draft.paragraph(f"Page {kind}: {text}")


def _write_sheets(file: File, draft: Draft, content: Content, root: Element) -> None:
    styles = root.findall("*/{*}style/{*}table-properties")
    hidden = {
        attributes(style).get("name")
        for properties in styles
        if attributes(properties).get("display") == "false" and (style := properties.getparent()) is not None
    }
    for table in root.findall("{*}body/*/{*}table"):
        about = attributes(table)
        name = about.get("name", "")
        if about.get("style-name", "") in hidden:
            file.warn(f"its hidden sheet {name!r} was left out")
            continue
        draft.turn_to(sheet=name)
        # What floats over a sheet is stored in the cell under its corner, and is no part of that cell.
        floating = [each for each in table.findall(".//{*}table-cell/*") if ":drawing:" in str(each.tag)]
        for each in floating:
            if (cell := each.getparent()) is not None:
                cell.remove(each)
        write_sheet(file, draft, content.rows(table), sheet_heading(name))
        content.write(draft, [*table.findall("{*}shapes"), *floating], {})


def _write_slides(draft: Draft, content: Content, body: Element) -> None:
    footers = [one_line(footer.text or "") for footer in body.findall("{*}footer-decl")]
    for number, page in enumerate(body.findall("{*}page"), 1):
        draft.turn_to(slide=number)
        titles = [shape for shape in page if attributes(shape).get("class") == "title"][:1]
        draft.heading(1, content.text(titles) or f"Slide {number}")
        content.write(draft, (shape for shape in page if shape not in titles), {})
        if notes := content.text(page.findall("{*}notes/*")):
            draft.paragraph(f"Notes: {notes}")
        draft.paragraph("\n".join(dict.fromkeys(footers)) if number == 1 else "")
