"""Formatting that changes what words mean, in plain text: 10³ is not 103, and a struck "not" does not count."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from recallq_shared.text.sentences import sentence_spans

Script = Literal["", "super", "sub"]

_READS_THE_SAME = re.compile(r"st|nd|rd|th|er|re|ème|[®™©°ºª*†‡+]+|TM|\[.*]")
_CHECK_BOX = re.compile(r"(?<!\S)(?:\[[ x]](?!\S)|[☐☑☒])")
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|\bcode\b|codepro|cascadia|fixed|nimbusmon|(?:cm|sf|tx|cmsl|ec)tt",
    re.IGNORECASE,
)


class Run(NamedTuple):
    text: str
    is_struck: bool = False
    script: Script = ""


def joined(runs: Iterable[Run]) -> str:
    """Programs split a word into runs at will, so neighbours that look alike are marked as one."""
    pieces: list[str] = []
    for is_struck, alike in groupby((run for run in runs if run.text), key=lambda run: run.is_struck):
        parts: list[str] = []
        for script, same in groupby(alike, key=lambda run: run.script):
            text = "".join(run.text for run in same)
            if script == "super":
                text = superscript(text)
            elif script == "sub":
                text = subscript(text, after=(parts or pieces or [""])[-1])
            parts.append(text)
        pieces.append(struck("".join(parts)) if is_struck else "".join(parts))
    return "".join(pieces)


def struck(text: str) -> str:
    """Each sentence is marked by itself, so that none can be quoted without its marks."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        pieces, done = [], 0
        for start, end in sentence_spans(line):
            pieces.append(f"{line[done:start]}~~{line[start:end]}~~")
            done = end
        lines[number] = "".join([*pieces, line[done:]])
    return "\n".join(lines)


def superscript(text: str) -> str:
    return text if _READS_THE_SAME.fullmatch(text.strip()) else _marked("^", text)


def subscript(text: str, *, after: str) -> str:
    """H₂O is searched for as H2O, but 101₂ is not 1012."""
    return text if text.strip().isdigit() and after[-1:].isalpha() else _marked("_", text)


def _marked(mark: str, text: str) -> str:
    inner = text.strip()
    if not inner:
        return text
    return text.replace(inner, mark + (inner if re.fullmatch(r"[-−+]?[\w.,]+", inner) else f"({inner})"), 1)


def check_box(*, ticked: bool) -> str:
    return "[x] " if ticked else "[ ] "


def has_check_box(text: str) -> bool:
    return _CHECK_BOX.search(text) is not None


def link(text: str, target: str) -> str:
    if not text.strip() or not target or text.strip() in (target, target.removeprefix("mailto:")):
        return text
    return text.replace(text.strip(), f"[{text.strip()}]({target.replace(' ', '%20')})", 1)


def comment(author: str | None, text: str) -> str:
    said = " ".join(text.split())
    return said and (f"[Comment by {author.strip()}: {said}]" if author else f"[Comment: {said}]")


def is_monospaced(font: str) -> bool:
    return _MONOSPACED.search(font) is not None
