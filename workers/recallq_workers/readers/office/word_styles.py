"""What Word computes and does not store with a paragraph: its inherited formatting, and its number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lxml.etree import _Element as Element

from recallq_workers.readers.counters import numeral, whole_number
from recallq_workers.readers.office.parts import Part
from recallq_workers.readers.package import local_name

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
Settings = dict[str, str]
"""Formatting by the name of its element, such as `strike` or `numId`."""

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_NUMERALS |= {"ordinal": "1st", "ordinalText": "1st"}
_VALUE_ATTRIBUTES = {"rFonts": ("ascii", "asciiTheme"), "ind": ("left", "start")}


def settings_of(properties: Element | None) -> Settings:
    """Those of a `w:pPr`, a `w:rPr` or their like."""
    found: Settings = {}
    for child in () if properties is None else properties:
        name = local_name(child)
        if name == "numPr":
            found |= settings_of(child)
        elif name in _VALUE_ATTRIBUTES:
            found.update((name, value) for key in _VALUE_ATTRIBUTES[name] if (value := child.get(W + key)))
        else:
            found[name] = child.get(W + "val", "")
    return found


def is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


class Styles:
    def __init__(self, document: Part) -> None:
        styles = [style for part in document.related("styles") for style in part.root.iter(W + "style")]
        self._styles = {style.get(W + "styleId", ""): style for style in styles}
        self._resolved: dict[str, Settings] = {}

    def settings(self, style_id: str) -> Settings:
        """With all that it inherits, and its `name` in lower case. The default style gives no font."""
        if style_id not in self._resolved:
            self._resolved[style_id] = {}  # a style may be based on itself
            if (style := self._styles.get(style_id)) is not None:
                about = settings_of(style)
                own = settings_of(style.find(W + "pPr")) | settings_of(style.find(W + "rPr"))
                if style.get(W + "default") in ("1", "true"):
                    own.pop("rFonts", None)
                named = {"name": about.get("name", "").lower()}
                self._resolved[style_id] = self.settings(about.get("basedOn", "")) | own | named
        return self._resolved[style_id]


@dataclass(frozen=True, slots=True)
class _List:
    counter: str
    """Lists that share a definition count on from each other."""
    levels: dict[int, Settings]
    restarts: dict[int, int]
    """The numbers at which levels start again, when this list is first used."""


class Numbering:
    """Must be asked for each paragraph in turn."""

    def __init__(self, document: Part, styles: Styles) -> None:
        self._lists = {key: found for part in document.related("numbering") for key, found in _lists(part.root, styles)}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)

    def label(self, paragraph: Settings) -> str:
        """Such as "3.2" or "(a)"; "-" for a bullet."""
        if not (found := self._lists.get(paragraph.get("numId", ""))):
            return "" if paragraph.get("numId", "0") == "0" else "-"
        linked = (n for n, level in found.levels.items() if level.get("pStyle", "?") == paragraph.get("pStyle"))
        depth = whole_number(paragraph.get("ilvl"), next(linked, 0))
        level, counts = found.levels.get(depth, {}), self._counts[found.counter]
        for above in range(min(depth, 9)):
            counts.setdefault(above, _start(found, above))
        if depth in found.restarts:
            counts[depth] = found.restarts.pop(depth)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(found, depth)
        for below in [below for below in counts if below > depth]:
            if depth < whole_number(found.levels.get(below, {}).get("lvlRestart"), below):
                del counts[below]
        if level.get("numFmt") == "bullet" or not level:
            return "-"

        def spelled(reference: re.Match[str]) -> str:
            style = found.levels.get(int(reference[1]) - 1, {}).get("numFmt", "")
            count = counts.get(int(reference[1]) - 1, 1)
            return "" if style == "none" else numeral(count, "1" if is_on(level, "isLgl") else _NUMERALS.get(style, ""))

        return re.sub(r"%(\d)", spelled, level.get("lvlText", "")[:100])


def _start(found: _List, depth: int) -> int:
    return whole_number(found.levels.get(depth, {}).get("start"), 1)


def _lists(numbering: Element, styles: Styles) -> Iterator[tuple[str, _List]]:
    definitions = {each.get(W + "abstractNumId", ""): each for each in numbering.findall(W + "abstractNum")}
    lists = {each.get(W + "numId", ""): each for each in numbering.findall(W + "num")}
    for key, each in lists.items():
        counter = settings_of(each).get("abstractNumId", "")
        if style := settings_of(definitions.get(counter)).get("numStyleLink"):
            counter = settings_of(lists.get(styles.settings(style).get("numId", ""))).get("abstractNumId", counter)
        inherited = definitions[counter].findall(W + "lvl") if counter in definitions else []
        levels = {whole_number(one.get(W + "ilvl")): settings_of(one) for one in (*inherited, *each.iter(W + "lvl"))}
        restarts = {
            whole_number(override.get(W + "ilvl")): whole_number(start, 1)
            for override in each.findall(W + "lvlOverride")
            if (start := settings_of(override).get("startOverride"))
        }
        yield key, _List(counter, levels, restarts)
