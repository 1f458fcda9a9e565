"""Cut a text into fragments: at headings, then at paragraphs, then at sentences."""

import re
from collections.abc import Iterator

from recallq_workers.ingest.passages import Cut

MAX_BYTES = 1500
"""Small enough that six fragments fit the default context, and large enough for nearly any paragraph."""
ENOUGH_BYTES = 500
"""Paragraphs are joined until there is this much. A longer one always ends a fragment, so an edit moves few cuts."""
MAX_HEADING_CHARS = 300

Span = tuple[int, int]

_BOM = b"\xef\xbb\xbf"
_LANDMARK = re.compile(
    rb"^(?:\xef\xbb\xbf)?(?:[ \t]{0,12}(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)(?P<info>[^\n]*+)"
    rb"| {0,3}(?P<hashes>#{1,6})[ \t]++(?P<atx>[^\n]{1,300}+)$"
    rb"|(?:\A|(?<=\n\n)|(?<=\n\r\n)|(?<=\xbf))(?P<setext>\w[^\n]{0,200}+)\n(?P<rule>={3,}+|-{3,}+)[ \t\r]*+$)",
    re.MULTILINE,
)
_GAP = re.compile(rb"\n(?:[ \t\r]*+\n)++")
_INK = re.compile(rb"\S")
_BREAKS = (
    re.compile(rb"[.!?][\"')\]]?\s(?=\s{0,8}[^a-z\s])|\xe3\x80\x82|\xef\xbc[\x81\x9f]|\xe0\xa5\xa4|\n(?=[-*|] )"),
    re.compile(rb"\n|[.!?;]\s"),
    re.compile(rb"\s|\xef\xbc\x8c|\xe3\x80\x81"),
)
"""Where to split a long paragraph, best first: a sentence or list item, a line or clause, a word."""


def cut(text: str) -> list[Cut]:
    """The fragments of a text, in order. All that is left out is white space and the headings that they carry."""
    data = text.encode()
    cuts: list[Cut] = []
    line, counted = 1, 0
    for heading, blocks in _sections(data):
        for start, end in _join(data, blocks):
            line += data.count(b"\n", counted, start)
            counted = start
            lines = (line, line + data.count(b"\n", start, end))
            cuts.append(Cut(data[start:end].decode(), (start, end), lines, heading))
    return cuts


def _sections(data: bytes) -> Iterator[tuple[str | None, list[Span]]]:
    """Each run of paragraphs and code blocks, with the trail of headings above it."""
    trail: list[tuple[int, str]] = []
    blocks: list[Span] = []
    bare: list[Span] = []  # Headings that no text has come under yet.
    stranded: list[Span] = []  # Headings that no text ever came under: they are text themselves, or would be lost.
    done = len(_BOM) if data.startswith(_BOM) else 0
    for (start, end), level, name in _landmarks(data):
        blocks += _paragraphs(data, done, start)
        start, done = max(start, done), end
        if not level:
            blocks += _trimmed(data, start, end)
            continue
        if blocks:
            yield None, stranded
            yield _name(trail), blocks
            blocks, bare, stranded = [], [], []
        elif bare and level <= trail[-1][0]:
            stranded += bare
            bare = []
        trail = [*(above for above in trail if above[0] < level), (level, name)]
        bare += _trimmed(data, start, end)
    blocks += _paragraphs(data, done, len(data))
    yield None, stranded if blocks else stranded + bare
    yield _name(trail), blocks


def _name(trail: list[tuple[int, str]]) -> str | None:
    names = [name for _, name in trail if name]
    while len(names) > 1 and sum(map(len, names)) > MAX_HEADING_CHARS:
        del names[0]
    return " > ".join(names) or None


def _landmarks(data: bytes) -> Iterator[tuple[Span, int, str]]:
    """Headings, with their level and name, and fenced code blocks, with level 0."""
    opening: re.Match[bytes] | None = None
    for mark in _LANDMARK.finditer(data):
        if opening:
            if mark["fence"] and mark["fence"].startswith(opening["fence"]) and not mark["info"].strip():
                yield (opening.start(), mark.end()), 0, ""
                opening = None
        elif mark["fence"]:
            opening = mark
        elif mark["hashes"]:
            name = mark["atx"].decode().strip()
            unclosed = name.rstrip("#")
            yield mark.span(), len(mark["hashes"]), unclosed.rstrip() if unclosed.endswith(" ") else name
        else:
            yield mark.span(), 1 if mark["rule"].startswith(b"=") else 2, mark["setext"].decode().strip()


def _paragraphs(data: bytes, start: int, end: int) -> list[Span]:
    spans: list[Span] = []
    for gap in _GAP.finditer(data, start, end):
        spans += _trimmed(data, start, gap.start())
        start = gap.end()
    return spans + _trimmed(data, start, end)


def _trimmed(data: bytes, start: int, end: int) -> list[Span]:
    """The span without the white space around it, if anything is left."""
    ink = _INK.search(data, start, end)
    return [(ink.start(), start + len(data[start:end].rstrip()))] if ink else []


def _join(data: bytes, blocks: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for number, block in enumerate(blocks, 1):
        for start, end in _split(data, *block):
            if joined and end - joined[-1][0] <= MAX_BYTES:
                first, last = joined[-1]
                introduces = data[last - 1 : last] == b":"
                is_stub = number == len(blocks) and end - start < ENOUGH_BYTES // 4
                if last - first < ENOUGH_BYTES or introduces or is_stub:
                    joined[-1] = (first, end)
                    continue
            joined.append((start, end))
    return joined


def _split(data: bytes, start: int, end: int) -> Iterator[Span]:
    """A block in parts of about equal size."""
    while end - start > MAX_BYTES:
        parts = -(-(end - start) // (MAX_BYTES * 9 // 10))
        at = _break_near(data, start + (end - start) // parts, start + MAX_BYTES // 4, start + MAX_BYTES)
        yield from _trimmed(data, start, at)
        ink = _INK.search(data, at, end)
        start = ink.start() if ink else end
    if start < end:
        yield start, end


def _break_near(data: bytes, target: int, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(data, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - target))
    while data[target] & 0xC0 == 0x80:
        target -= 1
    return target
