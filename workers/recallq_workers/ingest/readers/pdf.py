"""PDF: the lines of each page with their places, which `layout` makes into headings and paragraphs."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.draft import Draft, check_size, property_title
from recallq_workers.ingest.readers.file import Empty, Encrypted, File, Refusal
from recallq_workers.ingest.readers.layout import Line, Page, write_pages

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d))?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read(file: File) -> list[Source]:
    try:
        document = pypdfium2.PdfDocument(file.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Encrypted from error
        raise
    with closing(document):
        pages, scanned = _pages(document)
        properties = document.get_metadata_dict()
    if not any(page.lines for page in pages):
        if scanned:
            raise Refusal("scanned_file", "holds pictures of pages and no text; run it through OCR, such as ocrmypdf")
        raise Empty
    if scanned:
        listed = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
        file.warn(f"has pages that are pictures without text, which were left out: {listed}")
    draft = Draft()
    write_pages(draft, pages)
    dates = (_DATE.match(properties.get(key, "")) for key in ("CreationDate", "ModDate"))
    moments = [f"{date[1]}T{date[2] or '00'}{date[3] or '+00'}{date[4] or '00'}" for date in dates if date]
    return [draft.source(file, title=property_title(properties.get("Title")), dates=moments)]


def _pages(document: pypdfium2.PdfDocument) -> tuple[list[Page], list[int]]:
    outline: dict[int | None, list[tuple[int, str]]] = defaultdict(list)
    for bookmark in document.get_toc():
        if destination := bookmark.get_dest():
            outline[destination.get_index()].append((bookmark.level + 1, bookmark.get_title()))
    pages, scanned, size = [], [], 0
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            lines = list(_lines(text))
            if not lines and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                scanned.append(index + 1)
            pages.append(Page(lines, page.get_height(), outline[index]))
        size += sum(len(line.text) for line in lines)
        check_size(size // 2)  # early and generous: some of it is running heads, and the draft has the last word
    return pages, scanned


def _lines(page: pypdfium2.PdfTextPage) -> Iterator[Line]:
    text = page.get_text_range()
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    position = units = 0

    def character(offset: int) -> int:
        """PDFium counts in UTF-16, and has characters that are not in the text."""
        nonlocal position, units
        units += len(text[position:offset].encode("utf-16-le", errors="surrogatepass")) // 2
        position = offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(page, units))

    def origin(index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        return x.value, y.value

    def size(index: int) -> float:
        raw.FPDFText_GetMatrix(page, index, matrix)
        return round(float(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d), 1)

    for line in _LINE.finditer(text):
        first, last = character(line.start()), character(line.end() - 1)
        (left, top), (right, bottom) = origin(first), origin(last)
        sizes = sorted(map(size, (first, (first + last) // 2, last)))
        yield Line(line[0].translate(_LIGATURES), left, right, top, bottom, sizes[1])
