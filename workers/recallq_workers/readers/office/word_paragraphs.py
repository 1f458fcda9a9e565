"""What one paragraph of a Word document shows, with every tracked change accepted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from recallq_workers.readers import inline
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.equations import from_omml
from recallq_workers.readers.inline import Run, Script
from recallq_workers.readers.office.drawings import description_of
from recallq_workers.readers.office.parts import Part, chosen
from recallq_workers.readers.office.symbols import from_font
from recallq_workers.readers.office.word_styles import Settings, Styles, W, is_on, settings_of
from recallq_workers.readers.package import local_name

PAGE_NUMBER = "\ue000"
"""Stands for a page's number, which a header has no one value of."""

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS: dict[str | None, Script] = {"superscript": "super", "subscript": "sub"}
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")
_CODE_STYLE = re.compile(r"\bcode\b|sourcecode|preformatted|verbatim|listing|^macro")


@dataclass(slots=True)
class Paragraph:
    settings: Settings
    runs: list[Run] = field(default_factory=list)
    references: list[tuple[str, str]] = field(default_factory=list)
    """The kind and ID of each footnote, endnote and comment."""
    floating: list[Element] = field(default_factory=list)
    """Text boxes, charts and their like, which are anchored here."""
    is_bold: bool = True
    is_monospaced: bool = True

    @property
    def text(self) -> str:
        return inline.joined(self.runs)

    @property
    def is_code(self) -> bool:
        by_style = _CODE_STYLE.search(self.settings.get("name", ""))
        return bool(by_style) or (self.is_monospaced and any(run.text.strip() for run in self.runs))

    @property
    def heading_level(self) -> int | None:
        if named := re.fullmatch(r"title|heading (\d)", self.settings.get("name", "")):
            return int(named[1] or 1)
        level = whole_number(self.settings.get("outlineLvl"), 9)
        return level + 1 if 0 <= level < 9 else None


class ParagraphReader:
    """For the paragraphs of one part: the body, a header, or the footnotes."""

    def __init__(self, part: Part, styles: Styles, note_numbers: dict[tuple[str, str], int]) -> None:
        self.part, self._styles, self._note_numbers = part, styles, note_numbers
        self._in_margin = local_name(part.root) in ("hdr", "ftr")
        self._field = ""
        """The instruction of the field that is open."""

    def read(self, element: Element) -> Paragraph:
        own = settings_of(element.find(W + "pPr"))
        paragraph = Paragraph(self._styles.settings(own.get("pStyle", "")) | own)
        self._children(element, paragraph)
        return paragraph

    def _children(self, children: Iterable[Element], paragraph: Paragraph) -> None:
        for child in children:
            match local_name(child):
                case "r":
                    own = settings_of(child.find(W + "rPr"))
                    self._run(child, paragraph.settings | self._styles.settings(own.get("rStyle", "")) | own, paragraph)
                case "del" | "moveFrom" | "pPr" | "sdtPr":
                    pass
                case "oMath" | "oMathPara":
                    paragraph.runs.append(Run(from_omml(child)))
                    paragraph.is_monospaced = False
                case "hyperlink" if address := self.part.address(child):
                    first = len(paragraph.runs)
                    self._children(child, paragraph)
                    paragraph.runs[first:] = [Run(inline.link(inline.joined(paragraph.runs[first:]), address))]
                case "fldSimple" if self._in_margin and _PAGE_FIELD.match(child.get(W + "instr", "")):
                    paragraph.runs.append(Run(PAGE_NUMBER))
                case "AlternateContent":
                    self._children(chosen(child), paragraph)
                case _:
                    self._children(child, paragraph)

    def _run(self, children: Iterable[Element], look: Settings, paragraph: Paragraph) -> None:
        for child in children:
            match name := local_name(child):
                case "t" if is_on(look, "vanish"):
                    self.part.package.file.left_out("hidden words")
                case "t" if not (self._in_margin and _PAGE_FIELD.match(self._field)):
                    _add(paragraph, from_font(child.text or "", look.get("rFonts", "")), look)
                case "sym" if re.fullmatch("[0-9A-Fa-f]{1,4}", code := child.get(W + "char", "")):
                    _add(paragraph, from_font(chr(int(code, 16)), child.get(W + "font", "")), look)
                case "instrText":
                    self._field += child.text or ""
                case "fldChar":
                    paragraph.runs.append(Run(self._field_mark(child)))
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    key = name.removesuffix("Reference"), child.get(W + "id", "")
                    paragraph.references.append(key)
                    if key[0] != "comment":
                        number = self._note_numbers.setdefault(key, len(self._note_numbers) + 1)
                        paragraph.runs.append(Run(f"[^{number}]"))
                case "drawing" | "pict" | "object":
                    paragraph.floating.append(child)
                    paragraph.runs += [Run(f" {text} ") for text in map(description_of, child.iter("{*}docPr")) if text]
                case "AlternateContent":
                    self._run(chosen(child), look, paragraph)
                case "ruby":
                    self._children(child.findall(W + "rubyBase"), paragraph)
                case _ if name in _CHARACTERS:
                    paragraph.runs.append(Run(_CHARACTERS[name]))

    def _field_mark(self, mark: Element) -> str:
        """What a field shows that is not among its runs: a tick, a choice from a list, or the page's number."""
        if mark.get(W + "fldCharType") != "separate":
            ended, self._field = self._field, ""
            if self._in_margin and _PAGE_FIELD.match(ended):
                return PAGE_NUMBER
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            state = settings_of(box)
            return inline.check_box(ticked=is_on(state, "checked" if "checked" in state else "default"))
        if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
            entries = dict(enumerate(entry.get(W + "val", "") for entry in choices.findall(W + "listEntry")))
            state = settings_of(choices)
            return entries.get(whole_number(state.get("result", state.get("default"))), "")
        return ""


def _add(paragraph: Paragraph, text: str, look: Settings) -> None:
    is_struck = is_on(look, "strike") or is_on(look, "dstrike")
    paragraph.runs.append(Run(text, is_struck, _SCRIPTS.get(look.get("vertAlign"), "")))
    if text.strip():
        paragraph.is_bold &= is_on(look, "b")
        paragraph.is_monospaced &= inline.is_monospaced(look.get("rFonts", ""))
