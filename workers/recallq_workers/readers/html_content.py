"""Reduces a page to what its reader came for, and turns into text what the page says by other means."""

import re

from lxml import etree

from recallq_workers.readers import inline
from recallq_workers.readers.draft import one_line
from recallq_workers.readers.equations import from_mathml

Element = etree._Element

HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "dialog", "rt", "rp"}
_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "complementary", "dialog"}
_FURNITURE = re.compile(
    r"(?:^| )(?:nav|navbar|navigation|nav(?:header|footer)|(?:sphinx)?sidebar|menu|breadcrumbs?|toc|footer|skip-link"
    r"|headerlink|mw-editsection|cookie-?(?:banner|consent|notice))(?: |$)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display:\s*none", re.IGNORECASE)
_FOLDED = re.compile(r"accordion|collaps|faq|answer|spoiler|tab-?(?:pane|content)|toggle-content", re.IGNORECASE)
_CLASS_RULE = re.compile(r"\.([\w-]++)\s*+\{([^{}]*+)}")
_STYLED = re.compile(r"line-through|vertical-align:\s*(?:super|sub)\b", re.IGNORECASE)
_TICKED_CLASS = re.compile(r"\bcheckbox-(on|off)\b")
_NOT_TYPED = {"hidden", "password", "submit", "button", "reset", "image", "file", "search"}
_STRUCK = {"del", "s", "strike"}


def text_of(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def replace_content(element: Element, text: str) -> None:
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    element.tag, element.text = "span", text


def content_of(page: Element, *, whole: bool) -> Element:
    """Changes the page. With `whole`, nothing is taken for the furniture of a web site."""
    mains = [] if whole else page.findall(".//main") or page.findall(".//*[@role='main']")
    content = mains[0] if len(mains) == 1 else page
    sheets = "".join(style.text or "" for style in page.iter("style"))
    classes = {name: rule for name, rule in _CLASS_RULE.findall(sheets) if _STYLED.search(rule)}
    _drop_unseen(content)
    # Inner elements first, so that an outer one finds them as text.
    for element in reversed(list(content.iterdescendants())):
        _spell_out(element, classes)
    if not whole:
        half = len(text_of(content)) // 2
        for element in list(content.iterdescendants()):
            # A class is only a hint: `<body class="sidebar">` is not one.
            if (_is_furniture(element) and len(text_of(element)) < half) or _is_menu(element):
                replace_content(element, "")
    return content


def _drop_unseen(content: Element) -> None:
    controls = content.xpath(".//@aria-controls | .//@data-target | .//@data-bs-target")
    opened = {name.lstrip("#") for names in controls for name in str(names).split()}  # type: ignore[union-attr]
    for element in list(content.iterdescendants()):
        if element.tag == "button" and _opens_section(element):
            element.tag = "span" if next(element.iterancestors(*HEADINGS, "dt", "th"), None) is not None else "div"
        hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
        if (
            element.tag in _UNSEEN
            or element.tag == "button"
            or element.get("role") in _ROLES
            or element.get("class") == "katex-html"  # a second copy of the equation
            or (hidden and not _is_folded(element, opened))
        ):
            replace_content(element, "")


def _opens_section(button: Element) -> bool:
    if next(button.iterancestors(*HEADINGS, "dt", "th", "summary"), None) is not None:
        return True
    parent = button.getparent()
    names = button.get("class", "") + ("" if parent is None else parent.get("class", ""))
    folds = button.get("aria-expanded") or button.get("aria-controls") or button.get("role") == "tab"
    return bool(folds or _FOLDED.search(names)) and not re.search(r"(?i)\b(?:menu|navigation)\b", text_of(button))


def _is_folded(element: Element, opened: set[str]) -> bool:
    """Hidden until a click, as a section of an accordion or a tab is."""
    before = element.getprevious()
    return (
        element.get("hidden", "").lower() == "until-found"
        or element.get("id") in opened
        or element.get("role") in ("tabpanel", "region")
        or bool(_FOLDED.search(element.get("class", "")))
        or (before is not None and bool(_FOLDED.search(before.get("class", "")) or before.get("aria-expanded")))
        or (before is not None and before.tag in HEADINGS and before.find("*[@aria-expanded]") is not None)
    )


def _spell_out(element: Element, classes: dict[str, str]) -> None:
    tag, style, names = element.tag, element.get("style", ""), element.get("class", "")
    if classes:
        style += "".join(classes.get(name, "") for name in names.split())
    styled = [each.lower() for each in _STYLED.findall(style)] if style else []
    if tag == "math":
        replace_content(element, from_mathml(element))
    elif tag == "img" and " " in element.get("alt", "").strip():  # a description, and not a file's name
        element.text = f" {element.get('alt')} "
    elif tag in ("input", "select"):
        replace_content(element, _entered(element))
    elif state := element.get("aria-checked") or ("checkbox-" in names and "".join(_TICKED_CLASS.findall(names))):
        element.tag, element.text = "span", inline.check_box(ticked=state in ("true", "on")) + (element.text or "")
    elif tag == "sup" or (tag == "span" and any(each.endswith("super") for each in styled)):
        replace_content(element, inline.superscript(text_of(element)))
    elif tag == "sub" or (tag == "span" and any(each.endswith("sub") for each in styled)):
        replace_content(element, inline.subscript(text_of(element), after=_text_before(element)))
    if tag in _STRUCK or "line-through" in styled:
        for inner in element.iter():
            inner.text = _struck(inner.text)
            inner.tail = inner.tail if inner is element else _struck(inner.tail)


def _struck(text: str | None) -> str | None:
    return inline.struck(text.replace("\n", " ")) if text and "~~" not in text else text


def _text_before(element: Element) -> str:
    before, parent = element.getprevious(), element.getparent()
    if before is not None:
        return before.tail or text_of(before)
    return "" if parent is None else parent.text or ""


def _entered(control: Element) -> str:
    """What a field of a form shows."""
    if control.tag == "select":
        return " " + ", ".join(map(text_of, control.findall(".//option[@selected]"))) + " "
    kind = control.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return " " + inline.check_box(ticked=control.get("checked") is not None)
    return "" if kind in _NOT_TYPED else f" {control.get('value', '')} "


def _is_furniture(element: Element) -> bool:
    if element.tag in ("header", "footer", "aside") and element.get("role") != "note":
        in_content = next(element.iterancestors("article", "main", "section", "blockquote"), None) is not None
        return not in_content and element.find(".//h1") is None
    names = element.get("class", "") + (" " + element.get("id", "") if element.tag in ("div", "ul") else "")
    return element.tag not in HEADINGS and _FURNITURE.search(names) is not None


def _is_menu(element: Element) -> bool:
    """A list that is nothing but links within the site."""
    if element.tag not in ("ul", "ol", "dl"):
        return False
    links = [link for link in element.iter("a") if "//" not in link.get("href", "//")]
    return len(links) >= 5 and sum(len(text_of(link)) for link in links) >= 0.8 * len(one_line(text_of(element)))
