"""The formatting that an OpenDocument element inherits, and the numbers of its lists."""

from collections.abc import Iterable

from lxml.etree import _Element as Element

from recallq_workers.readers.counters import numeral, whole_number

Settings = dict[str, str]
"""By the local name of the attribute, such as `font-weight`."""


def attributes(element: Element) -> Settings:
    return {str(name).rpartition("}")[2]: str(value) for name, value in element.attrib.items()}


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        """Where two roots use one name, the later counts."""
        self._styles: dict[str, Element] = {}
        self._lists: dict[str, dict[int, Settings]] = {}
        self._resolved: dict[str, Settings] = {}
        for root in roots:
            for style in root.findall("*/{*}style"):
                self._styles[attributes(style).get("name", "")] = style
            for style in (*root.findall("*/{*}list-style"), *root.findall("*/{*}outline-style")):
                name = "" if str(style.tag).endswith("outline-style") else attributes(style).get("name", "?")
                self._lists[name] = {whole_number(each.get("level")): each for each in map(attributes, style)}

    def settings(self, name: str) -> Settings:
        """With `names`: its own and those of the styles that it inherits from."""
        if name not in self._resolved:
            self._resolved[name] = {}  # a style may inherit from itself
            if (style := self._styles.get(name)) is not None:
                found = dict(self.settings(attributes(style).get("parent-style-name", "")))
                for properties in style.findall("{*}text-properties"):
                    found |= attributes(properties)
                self._resolved[name] = found | {"names": f"{found.get('names', '')} {name}"}
        return self._resolved[name]

    def numbering(self, name: str) -> "Numbering":
        """That of the headings, for the name ""."""
        return Numbering(self._lists.get(name, {}))


class Numbering:
    def __init__(self, levels: dict[int, Settings]) -> None:
        self._levels = levels
        self._counts: dict[int, int] = {}

    def label(self, depth: int, restart: str | None = None) -> str:
        """Of the next item at this depth, from 1."""
        level = self._levels.get(depth, {})
        self._counts = {above: count for above, count in self._counts.items() if above <= depth}
        following = self._counts[depth] + 1 if depth in self._counts else whole_number(level.get("start-value"), 1)
        self._counts[depth] = whole_number(restart, following)
        if not level.get("num-format"):
            return "" if "num-format" in level else "-"
        shown = range(max(1, depth + 1 - whole_number(level.get("display-levels"), 1)), depth + 1)
        styles = {each: self._levels.get(each, {}).get("num-format") for each in shown}
        numbers = ".".join(numeral(self._counts.get(each, 1), style) for each, style in styles.items() if style)
        return level.get("num-prefix", "") + numbers + level.get("num-suffix", "")
