"""Which of code's relations an English question asks about, and in which direction."""

import re
from typing import NamedTuple


class _Cue(NamedTuple):
    verb: str
    sources: str = "(?!)"
    """A noun for the things at the start of such edges."""
    targets: str = "(?!)"


_CUES = {
    "calls": _Cue("call|invok|us", "callers?|usages?", "callees?"),
    "instantiates": _Cue("call|us|instantiat|construct|creat", "callers?|usages?"),
    "uses": _Cue("us|read", "usages?", "constants"),
    "implements": _Cue("implement|inherit|extend|subclass", "(subclasses|implementations) of", "(base |super)class"),
    "injects": _Cue("inject"),
    "depends_on": _Cue("depend|requir", "dependents?", "dependenc(y|ies)"),
    "imports": _Cue("import", "importers?", "imports of"),
    "handled_by": _Cue("(?!)", "routes?|endpoints?", "handle[rs]"),
    "has_method": _Cue("(?!)", targets="methods"),
}


def asked_edges(question: str) -> set[tuple[str, str]]:
    """Relations with their directions: `in` for "what calls X", and `out` for "what does X call"."""

    def has(pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", question, re.IGNORECASE) is not None

    asked = set()
    for relation, (stem, sources, targets) in _CUES.items():
        verb = rf"(?:{stem})(?:e|e?s|ed|ing)?"
        inward = has(rf"{sources}|(?:who|what|which)(?: \w+)? {verb}|where is .{{1,200}} {verb}")
        outward = has(rf"{targets}|does .{{1,200}} {verb}")
        asked |= {(relation, way) for way, is_asked in (("in", inward), ("out", outward)) if is_asked}
    return asked
