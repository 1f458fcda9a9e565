"""HTML, without what surrounds the content: navigation, scripts and banners."""

import re
from urllib.parse import quote, urlsplit

from lxml import etree

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.decoding import decode
from recallq_workers.ingest.readers.draft import Draft, one_line
from recallq_workers.ingest.readers.file import Empty, File
from recallq_workers.ingest.readers.rows import write_row

Element = etree._Element

_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_UNSEEN = {"head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "button", "select", "dialog"}
_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "complementary", "dialog"}
_FURNITURE = re.compile(
    r"(?:^| )(?:nav|navbar|navigation|nav(?:header|footer)|(?:sphinx)?sidebar|menu|breadcrumbs?|toc|footer|skip-link"
    r"|headerlink|mw-editsection|cookie-?(?:banner|consent|notice))(?: |$)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display:\s*none", re.IGNORECASE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "figure", "figcaption"}
_BLOCKS |= {"ul", "ol", "dl", "dd", "hr", "address", "details", "summary", "caption", "tr", "td", "th", "center"}
_STATED_DATES = ("article:published_time", "date", "dc.date", "dcterms.date", "dcterms.created", "datepublished")
_SPACE = re.compile(r"\s+")


def read(file: File) -> list[Source]:
    declared = _CHARSET.search(file.data[:2048])
    page = parse(file, decode(file, declared[1].decode() if declared else None))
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
    page: Element | None = etree.fromstring(markup.replace("\0", "").encode(errors="replace"), parser)
    if page is None:
        raise Empty
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        file.warn("nests its tags too deeply, and was read only up to there; close its tags")
    return page


def write_page(draft: Draft, page: Element) -> None:
    mains = page.findall(".//main") or page.findall(".//*[@role='main']")
    content = mains[0] if len(mains) == 1 else page
    _tidy(content)
    writer = _Writer(draft)
    writer.children(content)
    writer.flush()


def _text(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _tidy(content: Element) -> None:
    for element in list(content.iterdescendants()):
        hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
        if element.tag in _UNSEEN or hidden or element.get("role") in _ROLES:
            element.clear(keep_tail=True)  # type: ignore[call-arg]
        elif element.tag == "sup" and re.match(r"[-−]?\d", element.text or ""):  # 10³ is not 103
            element.text = f"^{element.text}"
        elif element.tag == "img" and " " in element.get("alt", "").strip():  # a description, and not a file's name
            element.text = f" {element.get('alt')} "
    half = len(_text(content)) // 2
    for element in list(content.iterdescendants()):
        # A class is only a hint: `<body class="sidebar">` is not one.
        if (_is_furniture(element) and len(_text(element)) < half) or _is_menu(element):
            element.clear(keep_tail=True)  # type: ignore[call-arg]


def _is_furniture(element: Element) -> bool:
    if element.tag in ("header", "footer", "aside") and element.get("role") != "note":
        in_content = next(element.iterancestors("article", "main", "section", "blockquote"), None) is not None
        return not in_content and element.find(".//h1") is None
    names = element.get("class", "") + (" " + element.get("id", "") if element.tag in ("div", "ul") else "")
    return element.tag not in _HEADINGS and _FURNITURE.search(names) is not None


def _is_menu(element: Element) -> bool:
    """A list that is nothing but links within the site."""
    if element.tag not in ("ul", "ol", "dl"):
        return False
    links = [link for link in element.iter("a") if "//" not in link.get("href", "//")]
    return len(links) >= 5 and sum(len(_text(link)) for link in links) >= 0.8 * len(one_line(_text(element)))


class _Writer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._pending: list[str] = []
        self._lead = ""
        """A bullet or a term, which waits for the text that it belongs to."""
        self._level = 1
        self._linked: set[str] = set()

    def flush(self) -> None:
        if text := "".join(self._pending).strip():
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
            case "a" if not any(inner.tag in _BLOCKS or inner.tag in _HEADINGS for inner in element.iter()):
                self._pending.append(self._link(element))
            case "pre":
                self._break()
                for line_break in element.iter("br"):
                    line_break.text = "\n"
                self._draft.code(_text(element))
            case "li":
                self._item(element)
            case "dt":
                self._term(element)
            case "table" if element.find(".//table") is None and len(element.findall(".//tr")) > 1:
                self._table(element)
            case "dl":
                self.flush()
                self._level += 1
                level = self._level
                self.children(element)
                self._level = level - 1
                self._break()
            case tag if tag in _HEADINGS:
                self._heading(_HEADINGS[tag], element)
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
            self._lead = _text(element) + "\n"  # the label of a box, after which the section goes on
            return
        self._level = level
        self._linked.clear()
        for line_break in element.iter("br"):
            line_break.text = " "
        self._draft.heading(level, _text(element))

    def _item(self, element: Element) -> None:
        self.flush()
        parent = element.getparent()
        numbered = parent is not None and parent.tag == "ol"
        before = element.getprevious()
        number = 1 if before is None else int(before.get("data-number", "0")) + 1
        element.set("data-number", str(number))
        self._lead += f"{number}. " if numbered else "- "
        self.children(element)
        self._break()

    def _term(self, element: Element) -> None:
        """A term that can be linked to, such as a function or a setting, is a section of a manual."""
        if element.get("id"):
            self._break()
            self._linked.clear()
            self._draft.heading(self._level, _text(element))
        else:
            self.flush()
            self._lead += one_line(_text(element)) + "\n"

    def _link(self, element: Element) -> str:
        """Only the first link of a section to each target is kept: more would displace the text."""
        text = _SPACE.sub(" ", _text(element))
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
        rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
        if any(cell.tag in _HEADINGS for cell in table.iter()):  # it lays out the page
            self.children(table)
            return
        self._break()
        for caption in table.iter("caption"):
            self._draft.paragraph(one_line(_text(caption)))
        for inner in table.iter("br", "p", "div", "li", "pre", "dt", "dd"):
            inner.text, inner.tail = " " + (inner.text or ""), " " + (inner.tail or "")
        names: list[str] = []
        above: dict[int, tuple[str, int]] = {}
        for number, row in enumerate(rows):
            cells = _spread(row, above)
            in_head = row and next(row[0].iterancestors("thead"), None) is not None
            if row and number < len(rows) - 1 and (in_head or (len(row) > 1 and all(c.tag == "th" for c in row))):
                names = cells if len(cells) > 1 else []
            else:
                write_row(self._draft, names, cells)


def _spread(row: list[Element], above: dict[int, tuple[str, int]]) -> list[str]:
    """A row's cells in their columns. `above` holds the cells that reach down from earlier rows, and how far."""
    cells: list[str] = []

    def fill_from_above() -> None:
        while len(cells) in above:
            text, left = above.pop(len(cells))
            if left > 1:
                above[len(cells)] = text, left - 1
            cells.append(text)

    for cell in row:
        fill_from_above()
        text = one_line(_text(cell))
        if (down := _span(cell, "rowspan")) > 1:
            above[len(cells)] = text, down - 1
        cells += [text] + [""] * (_span(cell, "colspan") - 1)
    fill_from_above()
    return cells


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return int(value) if re.fullmatch(r"[0-9]{1,3}", value) else 1
