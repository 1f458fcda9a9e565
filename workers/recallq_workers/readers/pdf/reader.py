"""A PDF file: its pages are read, by OCR where they are pictures, and then laid out."""

import re
from collections import defaultdict
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from recallq.wire.sources import Source
from recallq_workers.readers.draft import Draft, check_size, property_title
from recallq_workers.readers.file import Empty, Encrypted, File, Refusal, listed
from recallq_workers.readers.pdf.check_boxes import with_check_boxes
from recallq_workers.readers.pdf.graphics import field_lines, graphics_of
from recallq_workers.readers.pdf.layout import write_pages
from recallq_workers.readers.pdf.lines import lines_of
from recallq_workers.readers.pdf.ocr import Tesseract
from recallq_workers.readers.pdf.page import Box, Page
from recallq_workers.readers.pdf.words import PageText

_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d))?")
_UNMAPPED = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
_STAMP_CHARACTERS = 150
"""A scanner's stamp or a page's number does not make a picture of a page into text."""

_BY_OCR = "has pages that were read by OCR, which may misread words and figures"
_SCANNED = "has pages that are pictures without text, which were left out"
_GARBLED = "has pages whose fonts do not say which letters they draw, and whose text is therefore incomplete"
_UNLABELLED = "has pages with tables whose headers are unclear, so that values stand in order without their labels"
_ILLUSTRATED = "has pages with pictures, which were not read"


def read(file: File) -> list[Source]:
    try:
        document = pypdfium2.PdfDocument(file.data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Encrypted from error
        raise
    with closing(document):
        document.init_forms()
        reader = _PageReader(Tesseract(file.began))
        pages = reader.pages(document)
        properties = document.get_metadata_dict()
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            file.left_out("XFA form's fields")
        if document.count_attachments():
            file.left_out("attached files")
    if not any(page.lines or page.notes for page in pages):
        if _SCANNED in reader.remarks:
            raise Refusal("scanned_file", f"holds pictures of pages and no text; {reader.tesseract.advice}")
        raise Empty
    for remark, numbers in reader.remarks.items():
        file.warn(f"{remark}: {listed(numbers)}")
    if reader.tesseract.is_out_of_time:
        file.warn("has too many pages for OCR; split it, or run it through ocrmypdf")
    draft = Draft()
    if unclear := write_pages(draft, pages, properties.get("Producer", "") + properties.get("Creator", "")):
        file.warn(f"{_UNLABELLED}: {listed(unclear)}")
    dates = (_DATE.match(properties.get(key, "")) for key in ("CreationDate", "ModDate"))
    moments = [f"{date[1]}T{date[2] or '00'}{date[3] or '+00'}{date[4] or '00'}" for date in dates if date]
    source = draft.source(file, title=property_title(properties.get("Title")), dates=moments)
    if _BY_OCR in reader.remarks:
        source.metadata = {"ocr": True}
    return [source]


class _PageReader:
    def __init__(self, tesseract: Tesseract) -> None:
        self.tesseract = tesseract
        self.remarks: defaultdict[str, list[int]] = defaultdict(list)
        """The numbers of the pages of which each warning is true."""

    def pages(self, document: pypdfium2.PdfDocument) -> list[Page]:
        pages, size = [], 0
        for index in range(len(document)):
            with closing(document[index]) as page:
                pages.append(self._page(page, index + 1))
            size += sum(len(line.text) for line in pages[-1].lines)
            check_size(size // 2)  # early and generous: some of it is running heads, and the draft has the last word
        for bookmark in document.get_toc():
            target = destination.get_index() if (destination := bookmark.get_dest()) else None
            if target is not None and target < len(pages):
                pages[target].bookmarks.append((bookmark.level + 1, bookmark.get_title()))
        return pages

    def _page(self, page: pypdfium2.PdfPage, number: int) -> Page:
        with closing(page.get_textpage()) as handle:
            text = PageText(handle)
            graphics = graphics_of(page, text.quarters)
            lines = lines_of(with_check_boxes(page, text.quarters, text.words(), graphics), graphics.rules, text.font)
        box = Box(*page.get_bbox()).turned(text.quarters)
        lines += list(field_lines(graphics, lines))
        notes = list(filter(None, [" ".join(text.sideways), *graphics.comments]))
        characters, unmapped = len(text.text.strip()), len(_UNMAPPED.findall(text.text))
        pictured = graphics.picture_area / max((box.right - box.left) * (box.top - box.bottom), 1)
        is_garbled = unmapped > max(20, characters // 4)
        is_drawn = not lines and not notes and (pictured > 0 or graphics.paths > 50)
        if is_garbled or is_drawn or (pictured > 0.5 and characters < _STAMP_CHARACTERS and not graphics.fields):
            seen = self.tesseract.read(page)
            if seen and (is_garbled or sum(len(line.text) for line in seen.lines) > characters + 10 * bool(lines)):
                self.remarks[_BY_OCR].append(number)
                seen.notes = graphics.comments
                return seen
        has_been_through_ocr = pictured > 0.9 and characters >= _STAMP_CHARACTERS
        if is_garbled or is_drawn or (pictured > 0.05 and not has_been_through_ocr):
            self.remarks[_GARBLED if is_garbled else _SCANNED if is_drawn else _ILLUSTRATED].append(number)
        return Page(lines, box, graphics.rules, notes)
