"""Equations on one line, as one would type them: (a+b)/2, x^2, √(n). From Office's OMML, and from MathML."""

import re
from collections.abc import Iterable

from lxml.etree import _Element as Element

_ATOM = re.compile(r"[\d.,]+|[^\W\d]+|\w|\([^()]*\)|[′″*∞]+")


def from_omml(equation: Element) -> str:
    return _tidy(_omml(equation))


def from_mathml(equation: Element) -> str:
    return _tidy(_mathml(equation))


def _tidy(text: str) -> str:
    """A space stays before an opening fraction: 1½ is not 11/2."""
    return re.sub(r"(?<=[(\[]) | (?=[)\],])", "", re.sub(r"[\s\u2061-\u2064]+", " ", text)).rstrip()


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


def _fraction(above: str, below: str, *, has_bar: bool) -> str:
    return f" {_grouped(above)}/{_grouped(below)} " if has_bar else f"{above} choose {below}"


def _scripts(base: str, below: str = "", above: str = "") -> str:
    marked = "".join(mark + _grouped(part) for mark, part in (("_", below), ("^", above)) if part.strip())
    return f"{_grouped(base) if '/' in base else base.rstrip()}{marked}{' ' if marked[-1:].isalnum() else ''}"


def _root(degree: str, inside: str) -> str:
    return f" root({degree.strip()}, {inside})" if degree.strip() else f"√({inside})"


def _matrix(rows: Iterable[Iterable[str]]) -> str:
    return "[" + "; ".join(", ".join(cell.strip() for cell in row) for row in rows) + "]"


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _omml(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(_omml, element.findall("{*}" + name)))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
        return default if found is None else str(next(iter(found.attrib.values()), ""))

    match _name(element):
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "f":
            return _fraction(part("num"), part("den"), has_bar=setting("type", "bar") != "noBar")
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _scripts("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _scripts(part("e"), below=part("lim"))
        case "limUpp":
            return _scripts(part("e"), above=part("lim"))
        case "rad":
            return _root(part("deg"), part("e"))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "d":
            inside = setting("sepChr", "|").join(map(_omml, element.findall("{*}e")))
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func":
            return f" {part('fName')} {part('e')}"
        case "acc":
            return _grouped(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "m":
            return _matrix(map(_omml, row.findall("{*}e")) for row in element.findall("{*}mr"))
        case "eqArr":
            return "; ".join(map(_omml, element.findall("{*}e")))
        case "oMathPara":
            return "; ".join(map(_omml, element.findall("{*}oMath")))
        case _:
            return "".join(map(_omml, element))


def _mathml(element: Element) -> str:
    name = _name(element)
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if name == "mtable":
        return _matrix(map(_mathml, row) for row in element)
    parts = [_mathml(child) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    match name:
        case "mfrac":
            return _fraction(first, second, has_bar=element.get("linethickness") not in ("0", "0pt", "0px"))
        case "msup" | "mover":
            return _scripts(first, above=second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripts(first, second, third)
        case "msqrt":
            return _root("", "".join(parts))
        case "mroot":
            return _root(second, first)
        case "mfenced":
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtext" | "mspace":
            return f" {element.text or ''} "
        case _:
            return (element.text or "").strip() + "".join(parts)
