"""The parts of a text that an excerpt may hold or leave out, and which of them cannot stand without another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["prose", "entry", "row", "code"]
"""A sentence; the first sentence of an entry in a list; a row of a table; or a paragraph of code."""


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    kind: Kind
    needs: tuple[int, ...] = ()
    """The sentences, by number, without which it would mislead or make no sense."""


_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_ENTRY = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s")
_ROW = re.compile(r"\s*\||[^|]* \| .*\S|[^\t]+\t")
_RULE = re.compile(r"[\s|:+-]*---[\s|:+-]*")
_CODE = re.compile(
    r"(?:\t| {2})|\s*(?://|/\*|#\w|@\w|\$ |>>> |(?:def|class|import|from \S+ import|return|func|fn|let|var|const) )"
    r"|.*(?:[;{}(\[\\]\s*$|\w\(.*\):?\s*$|\w [:+]?= )"
)
_LONGEST_CODE_LINE = 200
_END = re.compile(r"[.!?…][\"'”’)\]*]*(?:\s+|\\n)|[。！？।][」』”）]*\s*|\n\s*")
_ABBREVIATION = re.compile(
    r"(?:(?<![^\s(\[.\"])[^\W\d]|^\W*\d{1,3}"
    r"|\b(?:Dr|Jr|Sr|Mrs?|Ms|Mt|Prof|St|vs|al|Figs?|Nos?|Inc|Ltd|Co|Corp|Gen|Lt|Col|Rev|approx|ca|cf|Vol|pp))\.$"
)
_LONGEST_WRAPPED_LINE = 200
_PRONOUN = re.compile(
    r"\W*(?:(?:[\w'’-]+ ){0,4}[\w'’-]+, |(?:but|and|so|then|yet) )?"
    r"(?:he|she|it|they|his|her|its|their|this|that|these|those|such|the (?:former|latter))\b",
    re.IGNORECASE,
)
_DEMONSTRATIVE = re.compile(r"\W*(?:\w+,? )?(?:this|that|these|those|such|the)\b", re.IGNORECASE)
_DENIAL = re.compile(
    r"\W*(?:(?:but|however|actually|in fact),? )?"
    r"(?:no[.,!]|nope|not\b|false\b|wrong\b|unless\b|except\b|correction\b|scratch that|just kidding"
    r"|(?:this|that|it|they|he|she|we|i)(?:['’]s| is| are| was| were| has| had| proved| turned out(?: to be)?)"
    r" (?:false|wrong|untrue|incorrect|a myth|(?:not|no longer|never) (?:true|so|the case|correct|allowed))"
    r"|(?:this|that|it|they|he|she|we|i) \w+(?:n['’]t| not)[.!]|(?:do not|don['’]t)(?: do (?:this|that|so|it)\b|[.!]))",
    re.IGNORECASE,
)


def sentences(text: str, *, is_code: bool = False, has_columns: bool = False) -> list[Sentence]:
    """With `has_columns` its heading has the column names of the table in which it starts."""
    found: list[Sentence] = []
    for start, end, kind in _blocks(text, is_code=is_code):
        spans = _split_prose(text, start, end) if kind in ("prose", "entry") else [(start, end)]
        found += (Sentence(*span, "prose" if kind == "entry" and n else kind) for n, span in enumerate(spans))
    _link(text, found, has_columns=has_columns)
    return found or [Sentence(0, len(text), "prose")]


def starts_with_pronoun(text: str) -> bool:
    return _PRONOUN.match(text) is not None


def starts_with_denial(text: str) -> bool:
    return _DENIAL.match(text) is not None


def introduces(text: str) -> bool:
    """Whether it ends by announcing an example, a list or a table."""
    return text[-8:].rstrip("*_ \r\n").endswith((":", "："))


def _blocks(text: str, *, is_code: bool) -> Iterator[tuple[int, int, Kind]]:
    """Paragraphs of prose or code, fenced blocks, and each entry of a list and row of a table."""
    for lines, fenced in _paragraphs(text):
        like_code = sum(_is_like_code(line) for _, line in lines)
        if fenced or is_code or 2 * like_code >= len(lines):
            yield lines[0][0], _end_of(*lines[-1]), "code"
            continue
        blocks: list[tuple[int, int, Kind]] = []
        for start, line in lines:
            kind: Kind = "row" if _ROW.match(line) else "entry" if _ENTRY.match(line) else "prose"
            if blocks and (_RULE.fullmatch(line) or (kind == "prose" and blocks[-1][2] != "row")):
                blocks[-1] = (blocks[-1][0], _end_of(start, line), blocks[-1][2])
            else:
                blocks.append((start, _end_of(start, line), kind))
        yield from blocks


def _paragraphs(text: str) -> Iterator[tuple[list[tuple[int, str]], bool]]:
    """The lines between blank ones, each with its start, and whether they are a fenced block."""
    lines: list[tuple[int, str]] = []
    fence, start = "", 0
    for line in text.split("\n"):
        mark = _FENCE.match(line)
        if lines and not fence and (mark or not line.strip()):
            yield lines, False
            lines = []
        if line.strip():
            lines.append((start, line))
        if mark and fence and mark[1].startswith(fence):
            yield lines, True
            lines, fence = [], ""
        elif mark:
            fence = fence or mark[1]
        start += len(line) + 1
    if lines:
        yield lines, bool(fence)


def _is_like_code(line: str) -> bool:
    return len(line) <= _LONGEST_CODE_LINE and _CODE.match(line) is not None and not _ENTRY.match(line)


def _end_of(start: int, line: str) -> int:
    return start + len(line.rstrip())


def _split_prose(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A line break alone ends no sentence, unless the line is too long to have been wrapped."""
    has_capitals = not text[start:end].islower()
    for stop in _END.finditer(text, start, end):
        ending = start + len(text[start : stop.end()].rstrip())
        if stop[0][0] == "\n":
            ends = stop.start() - text.rfind("\n", 0, stop.start()) > _LONGEST_WRAPPED_LINE
        else:
            goes_on = has_capitals and text[stop.end() : stop.end() + 1].islower()
            ends = not goes_on and not _ABBREVIATION.search(text[max(start, stop.start() - 8) : stop.start() + 1])
        if ends and ending > start:
            yield start, ending
            start = stop.end()
    if start < end:
        yield start, end


def _link(text: str, found: list[Sentence], *, has_columns: bool) -> None:
    introduction = subject = header = None
    for number, sentence in enumerate(found):
        words, before = text[sentence.start : sentence.end], found[number - 1] if number else None
        if before and introduces(text[before.start : before.end]):
            introduction = number - 1
        elif sentence.kind == "prose" and before and "\n" in text[before.end : sentence.start]:
            introduction = None
        if sentence.kind == "row" and (before is None or before.kind != "row"):
            header = None if has_columns and before is None else number
        needs = [introduction if sentence.kind != "prose" or introduction == number - 1 else None]
        if sentence.kind == "row":
            needs.append(header)
        elif sentence.kind == "prose" and starts_with_pronoun(words):
            # "He" after another "he" means the same person, who was named before both.
            personal = before and subject != number - 1 and not _DEMONSTRATIVE.match(words)
            needs.append(subject if personal and subject is not None else number - 1 if before else None)
        else:
            subject = number
        if before and sentence.kind == "prose" and starts_with_denial(words):
            before.needs += (number,)
            needs.append(number - 1)
        sentence.needs += tuple(other for other in needs if other is not None and other != number)
