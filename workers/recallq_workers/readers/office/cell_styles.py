"""How the cells of a workbook look, as far as that bears on what they say."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml.etree import _Element as Element
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.escape import unescape

from recallq_workers.readers import inline
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.inline import Run, Script

Text = str | list[str | Run]
"""A `Run` has a font of its own. A string takes that of its cell."""

_EAST_ASIAN_DATES = dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 54, 55, 56, 57, 58), "yyyy-mm-dd")
_BUILT_IN = {**BUILTIN_FORMATS, **_EAST_ASIAN_DATES, 44: '"$"#,##0.00;("$"#,##0.00);"$"-'}
_SCRIPTS: dict[str | None, Script] = {"superscript": "super", "subscript": "sub"}


class CellStyle(NamedTuple):
    number_format: str = "General"
    is_bold: bool = False
    is_struck: bool = False

    def applied_to(self, text: Text) -> str:
        if isinstance(text, str):
            return inline.struck(text) if self.is_struck else text
        return inline.joined(Run(run, self.is_struck) if isinstance(run, str) else run for run in text)


def cell_styles(stylesheet: Element) -> Iterator[CellStyle]:
    own = stylesheet.findall("{*}numFmts/{*}numFmt")
    formats = _BUILT_IN | {whole_number(each.get("numFmtId")): each.get("formatCode", "") for each in own}
    fonts = dict(enumerate(stylesheet.findall("{*}fonts/{*}font")))
    for style in stylesheet.findall("{*}cellXfs/{*}xf"):
        font = fonts.get(whole_number(style.get("fontId")))
        code = formats.get(whole_number(style.get("numFmtId")), "General")
        yield CellStyle(code, _is_on(font, "b"), _is_on(font, "strike"))


def rich_text(element: Element) -> Text:
    """Without the phonetic guides of Japanese, which are not shown."""
    text = unescape(element.findtext("{*}t") or "")
    runs = element.findall("{*}r")
    return [text, *map(_run, runs)] if runs else text


def _run(run: Element) -> str | Run:
    text, font = unescape(run.findtext("{*}t") or ""), run.find("{*}rPr")
    if font is None:
        return text
    position = font.find("{*}vertAlign")
    return Run(text, _is_on(font, "strike"), _SCRIPTS.get(None if position is None else position.get("val"), ""))


def _is_on(font: Element | None, name: str) -> bool:
    setting = None if font is None else font.find("{*}" + name)
    return setting is not None and setting.get("val") not in ("0", "false")
