"""Where sentences end, and whether a text is code and so has none. Both take time linear in the text."""

import re

Span = tuple[int, int]

LIST_MARK = re.compile(r"[ \t]*+(?:[-*+•]|\d{1,3}[.)])\s")

_LONGEST_WRAPPED_LINE = 200
# A `\n` that is written out follows a sentence in JSON, such as a tool's result.
_STOP = re.compile(r"(?P<mark>[.!?…][\"'”’)\]*]*+)(?:\s|\\n)++|(?P<wide>[。！？।][」』”）]*+)\s*+|\n\s*+")
_ABBREVIATION = re.compile(
    r"(?:(?<![^\s(\[.\"])[^\W\d]|^\W*\d{1,3}"
    r"|\b(?:Dr|Jr|Sr|Mrs?|Ms|Mt|Prof|St|vs|al|Figs?|Nos?|Inc|Ltd|Co|Corp|Gen|Lt|Col|Rev|approx|ca|cf|Vol|pp))\.$"
)
_LINE_BY_ITSELF = re.compile(r"[ \t]*+(?:\||#{1,6}\s|```|~~~)")

_LONGEST_CODE_LINE = 200
_CODE_LINE = re.compile(
    r"\s*+(?://|/\*|#\w|@\w|\$ |>>> |(?:def|class|import|from \S+ import|return|func|fn|let|var|const) )"
    r"|.*(?:[;{}(\[\\]$|\w [:+]?= )|.*?\w\((?=.*\):?$)"
)
_PROSE = re.compile(r"(?:\b[^\W\d_]++,? ){5}|\w[\"')`*]*+[.?!]$|[。！？।]")


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The start and end of each sentence in `text[start:end]`, as offsets in `text`, without the space around it.

    A paragraph, an entry of a list, a row of a table and a heading each end one. Any other line break does not, unless
    the line is too long to have been wrapped.
    """
    part = text[start:end]
    has_capitals = not part.islower()
    spans: list[Span] = []
    opening = len(part) - len(part.lstrip())
    for stop in _STOP.finditer(part, opening):
        at, following = stop.span()
        if stop["mark"]:
            goes_on = has_capitals and part[following : following + 1].islower()
            ends = not goes_on and not _ABBREVIATION.search(part[max(opening, at - 8) : at + 1])
        else:
            ends = stop["wide"] is not None
        if ends or ("\n" in stop[0] and _ends_a_block(part, stop)):
            sentence = part[opening:at] + (stop["mark"] or stop["wide"] or "")
            spans.append((start + opening, start + opening + len(sentence.rstrip())))
            opening = following
    if last := part[opening:].rstrip():
        spans.append((start + opening, start + opening + len(last)))
    return spans


def _ends_a_block(text: str, stop: re.Match[str]) -> bool:
    line = text.rfind("\n", 0, stop.start()) + 1
    return bool(
        stop[0].count("\n") > 1
        or stop.start() - line >= _LONGEST_WRAPPED_LINE
        or LIST_MARK.match(text, stop.end())
        or _LINE_BY_ITSELF.match(text, stop.end())
        or _LINE_BY_ITSELF.match(text, line)
    )


def is_code(text: str) -> bool:
    """Whether at least half of the lines look like code. Blank ones do not count."""
    lines = [line for line in map(str.rstrip, text.split("\n")) if line]
    return 2 * sum(map(_is_like_code, lines)) >= len(lines) > 0


def _is_like_code(line: str) -> bool:
    if len(line) > _LONGEST_CODE_LINE or LIST_MARK.match(line):
        return False
    # Prose is often indented too.
    return bool(_CODE_LINE.match(line) or (line.startswith(("  ", "\t")) and not _PROSE.search(line)))
