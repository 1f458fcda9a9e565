"""HTML, without what surrounds the content: navigation, scripts and banners."""

import re
from urllib.parse import quote, urlsplit

from lxml import etree

from recallq.wire.sources import Source
from recallq_workers.readers.counters import numeral, whole_number
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.file import Empty, File
from recallq_workers.readers.html_content import HEADINGS, Element, content_of, text_of
from recallq_workers.readers.html_tables import holds_data, rows_of
from recallq_workers.readers.tables.rows import write_table

_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "figure", "figcaption"}
_BLOCKS |= {"ul", "ol", "dl", "dd", "hr", "address", "details", "summary", "caption", "tr", "td", "th", "center"}
_BLOCKS |= {"fieldset", "legend", "textarea"}
_STATED_DATES = ("article:published_time", "date", "dc.date", "dcterms.date", "dcterms.created", "datepublished")
_NUMERALS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_CONTROL = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45]|x0*(?:[1-8bcef]|1[\da-f]|fff[ef]));",
    re.I,
)
_SPACE = re.compile(r"\s+")


def read(file: File) -> list[Source]:
    page = parse(file, decode(file))
    meta = {
        (tag.get("name") or tag.get("property") or tag.get("itemprop") or "").lower(): tag.get("content")
        for tag in page.iter("meta")
    }
    stated = next((meta[name] for name in _STATED_DATES if meta.get(name)), None)
    times = [time.get("datetime") for time in page.iter("time")][:1]
    title = page.findtext("head/title")
    draft = Draft()
    write_page(draft, page)
    # The title of a page tends to be its heading with the name of the site added.
    if draft.first_heading and (not title or draft.first_heading in one_line(title)):
        title = draft.first_heading
    return [draft.source(file, title=title, stated_date=stated, dates=times)]


def parse(file: File, markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    markup = _CONTROL.sub(" ", markup)  # lxml reads these, and then refuses to store them
    page: Element | None = etree.fromstring(markup.replace("\0", "").encode(errors="replace"), parser)
    if page is None:
        raise Empty
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        file.warn("nests its tags too deeply, and was read only up to there; close its tags")
    return page


def write_page(draft: Draft, page: Element, *, whole: bool = False) -> None:
    """`whole` is for a mail or a book, whose footers and asides are content."""
    content = content_of(page, whole=whole)
    writer = _Writer(draft)
    writer.children(content)
    writer.flush()


class _Writer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._pending: list[str] = []
        self._lead = ""
        """A bullet or a term, which waits for the text that it belongs to."""
        self._level = 1
        self._linked: set[str] = set()
        self._next_numbers: dict[Element, int] = {}

    def flush(self) -> None:
        text = "".join(self._pending).strip()
        if text in ("[ ]", "[x]"):  # its label is the next block
            self._lead += f"{text} " if self._lead else ""
        elif text:
            self._draft.paragraph(self._lead + text)
            self._lead = ""
        self._pending = []

    def children(self, element: Element) -> None:
        self._pending.append(_SPACE.sub(" ", element.text or ""))
        for child in element:
            self._element(child)
            self._pending.append(_SPACE.sub(" ", child.tail or ""))

    def _element(self, element: Element) -> None:
        match element.tag:
            case "br":
                self._pending.append("\n")
            case "a" if not any(inner.tag in _BLOCKS or inner.tag in HEADINGS for inner in element.iter()):
                self._pending.append(self._link(element))
            case "pre":
                self._break()
                for line_break in element.iter("br"):
                    line_break.text = "\n"
                self._draft.code(text_of(element))
            case "li":
                self._item(element)
            case "dt":
                self._term(element)
            case "table" if holds_data(element):
                self._table(element)
            case "dl":
                self.flush()
                self._level += 1
                level = self._level
                self.children(element)
                self._level = level - 1
                self._break()
            case tag if tag in HEADINGS:
                self._heading(HEADINGS[tag], element)
            case tag if tag in _BLOCKS:
                self.flush()
                self.children(element)
                self.flush()
            case _:
                self.children(element)

    def _break(self) -> None:
        self.flush()
        if self._lead.endswith("\n"):
            self._draft.paragraph(self._lead)
        self._lead = ""

    def _heading(self, level: int, element: Element) -> None:
        self._break()
        parent = element.getparent()
        if parent is not None and parent.get("class") in ("note", "tip", "warning", "caution", "important"):
            self._lead = text_of(element) + "\n"  # the label of a box, after which the section goes on
            return
        self._level = level
        self._linked.clear()
        for line_break in element.iter("br"):
            line_break.text = " "
        self._draft.heading(level, text_of(element))

    def _item(self, element: Element) -> None:
        self.flush()
        parent = element.getparent()
        if parent is not None and parent.tag == "ol":
            step = 1 if parent.get("reversed") is None else -1
            first = self._next_numbers.get(parent)
            if first is None:
                first = whole_number(parent.get("start"), 1 if step > 0 else len(parent.findall("li")))
            number = whole_number(element.get("value"), first)
            self._next_numbers[parent] = number + step
            style = parent.get("type") or _NUMERALS.get(parent.get("class", "").partition(" ")[0], "1")
            self._lead += f"{numeral(number, style)}. "
        else:
            self._lead += "- "
        self.children(element)
        self._break()

    def _term(self, element: Element) -> None:
        """A term that can be linked to, such as a function or a setting, is a section of a manual."""
        if element.get("id"):
            self._break()
            self._linked.clear()
            self._draft.heading(self._level, text_of(element))
        else:
            self.flush()
            self._lead += one_line(text_of(element)) + "\n"

    def _link(self, element: Element) -> str:
        """Only the first link of a section to each target is kept: more would displace the text."""
        text = _SPACE.sub(" ", text_of(element))
        try:
            url = urlsplit(element.get("href", "").strip())
        except ValueError:
            return text
        target = quote(url._replace(fragment="").geturl(), safe="%/:?&=@+,;~")
        if (
            not text.strip()
            or url.scheme not in ("", "http", "https")
            or target in {"", text}
            or target in self._linked
        ):
            return text
        self._linked.add(target)
        return text.replace(text.strip(), f"[{text.strip()}]({target})", 1)

    def _table(self, table: Element) -> None:
        self._break()
        for caption in table.findall("caption"):
            self._draft.paragraph(one_line(text_of(caption)))
        write_table(self._draft, rows_of(table), header_is_usual=False)
