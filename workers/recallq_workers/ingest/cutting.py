"""Cut a text into fragments: at headings, then at paragraphs, then at sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from recallq_workers.ingest.passages import Cut
from recallq_workers.readers.markup import Span, find_embedded_data, find_front_matter, find_tables

MAX_BYTES = 1500
"""Small enough that six fragments fit the default context, and large enough for nearly any paragraph."""
MAX_CODE_BYTES = 4096
"""A code block stays whole up to this size: half of one can be neither run nor understood."""
ENOUGH_BYTES = 500
"""Paragraphs are joined until there is this much. A longer one always ends a fragment, so an edit moves few cuts."""
MAX_HEADING_CHARS = 300
_ANCHOR = re.compile(r"<a (?:name|id)=[^<>]{1,300}>\s?</a>|\{#[\w:.-]{1,200}\}")
"""A link target in a heading, which no reader sees."""

_BOM = b"\xef\xbb\xbf"
_LANDMARK = re.compile(
    rb"^(?:\xef\xbb\xbf)?(?:[ \t]{0,12}(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)(?P<info>[^\n]*+)"
    rb"| {0,3}(?P<hashes>#{1,6})[ \t]++(?P<atx>[^\n]{1,300}+)$"
    rb"|(?:\A|(?<=\n\n)|(?<=\n\r\n)|(?<=\xbf))(?P<setext>\w[^\n]{0,200}+)\n(?P<rule>={3,}+|-{3,}+)[ \t\r]*+$)",
    re.MULTILINE,
)
_GAP = re.compile(rb"\n(?:[ \t\r]*+\n)++")
_INK = re.compile(rb"\S")
_CODE_SIGN = re.compile(rb"[=(){}\[\]$;#<>]")
_NOT_INDENTED_CODE = re.compile(rb"\n(?! {4}|\t)|\A[-*+|] |\w[\"')`*]*[.?!:]\Z|[a-z]{2}\.\s+[A-Z]")
_LINE_END = re.compile(rb"\n")
_PROSE_BREAKS = (
    re.compile(rb"[.!?][\"')\]]?\s(?=\s{0,8}[^a-z\s])|\xe3\x80\x82|\xef\xbc[\x81\x9f]|\xe0\xa5\xa4|\n(?=[-*|] )"),
    re.compile(rb"\n|[.!?;]\s"),
    re.compile(rb"\s|\xef\xbc\x8c|\xe3\x80\x81"),
)
"""Where to split a long paragraph, best first: a sentence or list item, a line or clause, a word."""
_BREAKS = {
    "prose": _PROSE_BREAKS,
    "code": (re.compile(rb"\n[ \t\r]*+\n(?=\S)"), _GAP, _LINE_END, *_PROSE_BREAKS),
    "rows": (_LINE_END, *_PROSE_BREAKS),
}


@dataclass(frozen=True, slots=True)
class _Block:
    start: int
    end: int
    kind: Literal["prose", "code", "rows"] = "prose"
    columns: str | None = None
    """The header of the long table that it is a part of."""


def cut(text: str, *, front_matter: bool = False) -> list[Cut]:
    """The fragments of a text, in order.

    Left out are white space, base64 `data:` URIs and the headings that the fragments carry. With `front_matter`, so is
    that, and each fragment carries its words.
    """
    data = text.encode()
    front = find_front_matter(data) if front_matter else None
    if front and (cuts := _cut_from(data, front.end, front.labels)):
        return cuts
    return _cut_from(data, len(_BOM) if data.startswith(_BOM) else 0, "")


def _cut_from(data: bytes, first: int, labels: str) -> list[Cut]:
    cuts: list[Cut] = []
    line, counted = 1, 0
    embedded = list(find_embedded_data(data))
    for heading, blocks in _sections(data, first):
        for run in _runs_between(data, blocks, embedded):
            for block in _join(data, run):
                start, end = block.start, block.end
                line += data.count(b"\n", counted, start)
                counted = start
                lines = (line, line + data.count(b"\n", start, end))
                trail = " > ".join(filter(None, (heading, block.columns))) or None
                cuts.append(Cut(data[start:end].decode(), (start, end), lines, trail, labels))
    return cuts


def _sections(data: bytes, done: int) -> Iterator[tuple[str | None, list[_Block]]]:
    """Each run of paragraphs and code blocks, with the trail of headings above it."""
    trail: list[tuple[int, str]] = []
    blocks: list[_Block] = []
    bare: list[_Block] = []  # Headings that no text has come under yet.
    stranded: list[_Block] = []  # Headings that no text ever came under: they are text themselves, or would be lost.
    for (start, end), level, name in _landmarks(data, done):
        blocks += _blocks(data, done, start)
        start, done = max(start, done), end
        if not level:
            blocks += _trimmed(data, _Block(start, end, "code"))
            continue
        if blocks:
            yield None, stranded
            yield _name(trail), blocks
            blocks, bare, stranded = [], [], []
        elif bare and level <= trail[-1][0]:
            stranded += bare
            bare = []
        trail = [*(above for above in trail if above[0] < level), (level, name)]
        bare += _trimmed(data, _Block(start, end))
    blocks += _blocks(data, done, len(data))
    yield None, stranded if blocks else stranded + bare
    yield _name(trail), blocks


def _name(trail: list[tuple[int, str]]) -> str | None:
    names = [name for _, name in trail if name]
    while len(names) > 1 and sum(map(len, names)) > MAX_HEADING_CHARS:
        del names[0]
    return " > ".join(names) or None


def _landmarks(data: bytes, start: int) -> Iterator[tuple[Span, int, str]]:
    """Headings, with their level and name, and fenced code blocks, with level 0."""
    opening: re.Match[bytes] | None = None
    for mark in _LANDMARK.finditer(data, 0 if start == len(_BOM) else start):
        if opening:
            if mark["fence"] and mark["fence"].startswith(opening["fence"]) and not mark["info"].strip():
                yield (opening.start(), mark.end()), 0, ""
                opening = None
        elif mark["fence"]:
            opening = mark
        elif mark["hashes"]:
            name = _ANCHOR.sub("", mark["atx"].decode()).strip()
            unclosed = name.rstrip("#")
            yield mark.span(), len(mark["hashes"]), unclosed.rstrip() if unclosed.endswith(" ") else name
        else:
            yield mark.span(), 1 if mark["rule"].startswith(b"=") else 2, mark["setext"].decode().strip()


def _blocks(data: bytes, start: int, end: int) -> Iterator[_Block]:
    """The paragraphs, indented code blocks and long tables between two landmarks."""
    code: _Block | None = None
    for paragraph in _paragraphs(data, start, end):
        if _is_indented_code(data, paragraph):
            code = _Block(code.start if code else paragraph.start, paragraph.end, "code")
            continue
        if code:
            yield code
            code = None
        yield from _tables_apart(data, paragraph) if paragraph.end - paragraph.start > MAX_BYTES else [paragraph]
    if code:
        yield code


def _paragraphs(data: bytes, start: int, end: int) -> Iterator[_Block]:
    for gap in _GAP.finditer(data, start, end):
        yield from _trimmed(data, _Block(start, gap.start()))
        start = gap.end()
    yield from _trimmed(data, _Block(start, end))


def _is_indented_code(data: bytes, paragraph: _Block) -> bool:
    """Prose is often indented too, so it takes the punctuation of code as well, and no end of a sentence."""
    if not data.endswith((b"    ", b"\t"), 0, paragraph.start):
        return False
    text = data[paragraph.start : paragraph.end]
    return bool(_CODE_SIGN.search(text)) and not _NOT_INDENTED_CODE.search(text)


def _tables_apart(data: bytes, paragraph: _Block) -> Iterator[_Block]:
    done = paragraph.start
    for table in find_tables(data, done, paragraph.end):
        yield from _trimmed(data, _Block(done, table.start))
        is_long = table.end - table.start > MAX_BYTES and any(table.columns)
        columns = " | ".join(table.columns)[:MAX_HEADING_CHARS] if is_long else None
        yield from _trimmed(data, _Block(table.start, table.end, "rows", columns))
        done = table.end
    for rest in _trimmed(data, _Block(done, paragraph.end)):
        yield replace(rest, kind="rows") if data.startswith(b"|", rest.start) else rest


def _trimmed(data: bytes, block: _Block) -> list[_Block]:
    """The block without the white space around it, if anything is left."""
    ink = _INK.search(data, block.start, block.end)
    if not ink:
        return []
    return [_Block(ink.start(), block.start + len(data[block.start : block.end].rstrip()), block.kind, block.columns)]


def _runs_between(data: bytes, blocks: list[_Block], embedded: list[Span]) -> Iterator[list[_Block]]:
    """The blocks less the embedded data, in runs that have none of it in between."""
    run: list[_Block] = []
    for block in blocks:
        following = bisect_right(embedded, block.start, key=lambda span: span[1])
        while following < len(embedded) and embedded[following][0] < block.end:
            start, end = embedded[following]
            yield run + _trimmed(data, replace(block, end=start))
            run, block, following = [], replace(block, start=end), following + 1
        run += _trimmed(data, block)
    yield run


def _join(data: bytes, blocks: list[_Block]) -> list[_Block]:
    joined: list[_Block] = []
    for number, block in enumerate(blocks, 1):
        for part in _split(data, block):
            size = part.end - part.start
            limit = MAX_CODE_BYTES if size > MAX_BYTES else MAX_BYTES
            if joined and part.end - (last := joined[-1]).start <= limit:
                introduces = data[last.end - 1 : last.end] == b":"
                is_stub = number == len(blocks) and size < ENOUGH_BYTES // 4
                if last.end - last.start < ENOUGH_BYTES or introduces or is_stub:
                    joined[-1] = replace(last, end=part.end, columns=part.columns or last.columns)
                    continue
            joined.append(part)
    return joined


def _split(data: bytes, block: _Block) -> Iterator[_Block]:
    """A block in parts of about equal size."""
    start, end = block.start, block.end
    if end - start <= (MAX_CODE_BYTES if block.kind == "code" else MAX_BYTES):
        yield block
        return
    while end - start > MAX_BYTES:
        parts = -(-(end - start) // (MAX_BYTES * 9 // 10))
        earliest = start + (1 if block.kind == "rows" else MAX_BYTES // 4)
        at = _break_near(data, _BREAKS[block.kind], start + (end - start) // parts, earliest, start + MAX_BYTES)
        yield from _trimmed(data, replace(block, start=start, end=at))
        ink = _INK.search(data, at, end)
        start = ink.start() if ink else end
    if start < end:
        yield replace(block, start=start)


def _break_near(data: bytes, breaks: Sequence[re.Pattern[bytes]], target: int, earliest: int, latest: int) -> int:
    for pattern in breaks:
        if ends := [found.end() for found in pattern.finditer(data, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - target))
    while data[target] & 0xC0 == 0x80:
        target -= 1
    return target
