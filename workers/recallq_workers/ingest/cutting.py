"""Cut a text into fragments: at headings, then at paragraphs, then at sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from recallq_shared.checkpoints import checkpoint
from recallq_shared.text import markdown
from recallq_shared.text.sentences import is_code, sentence_spans
from recallq_workers.ingest.passages import Cut
from recallq_workers.readers.embedded_data import Span, find_embedded_data
from recallq_workers.readers.front_matter import find_front_matter

MAX_BYTES = 1500
"""Small enough that six fragments fit the default context, and large enough for nearly any paragraph."""
MAX_CODE_BYTES = 4096
"""A code block stays whole up to this size: half of one can be neither run nor understood."""
ENOUGH_BYTES = 500
"""Paragraphs are joined until there is this much. A longer one always ends a fragment, so an edit moves few cuts."""
MAX_HEADING_CHARS = 300
_ANCHOR = re.compile(r"<a (?:name|id)=[^<>]{1,300}>\s?</a>|\{#[\w:.-]{1,200}\}")
"""A link target in a heading, which no reader sees."""

MAX_FRONT_MATTER_CHARS = 2000
"""Longer front matter is too much to index with every fragment, and is cut as text."""
_USUAL_KEY = re.compile(r"^(?:title|date|tags?|keywords|categor(?:y|ies)|alias(?:es)?)\s*[:=]", re.I | re.MULTILINE)
"""Nearly every note has these, so they tell none apart."""
_YAML_DOCUMENT = re.compile(r"\s*+[a-z]\w*+:\s")

_GAP = re.compile(rb"\n(?:[ \t\r]*+\n)++")
_INK = re.compile(rb"\S")
_LINE_END = re.compile(rb"\n")
_PLAIN_LINE_END = re.compile(rb"\n(?![-*|] )")
"""One that no bullet or row follows. A clause may end there, which is a worse place to cut than a full stop."""
_BREAKS = {"prose": (), "code": (re.compile(rb"\n[ \t\r]*+\n(?=\S)"), _GAP, _LINE_END), "rows": (_LINE_END,)}
"""Where to split a long block, best first. After these come the ends of sentences, and then `_LAST_BREAKS`."""
_LAST_BREAKS = (re.compile(rb"\n|[.!?;]\s"), re.compile(rb"\s|\xef\xbc\x8c|\xe3\x80\x81"))
"""A line or a clause, then a word."""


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
    data, body = text.encode(), text.removeprefix("\ufeff")
    front = find_front_matter(body, MAX_FRONT_MATTER_CHARS) if front_matter else None
    if front and not _YAML_DOCUMENT.match(body, front.end):
        labels = " ".join(_USUAL_KEY.sub("", front.text).split())
        if cuts := _cut_from(data, len(data) - len(body[front.end :].encode()), labels):
            return cuts
    return _cut_from(data, len(data) - len(body.encode()), "")


def _cut_from(data: bytes, first: int, labels: str) -> list[Cut]:
    cuts: list[Cut] = []
    line, counted = 1, 0
    embedded = list(find_embedded_data(data))
    for heading, blocks in _sections(data, first):
        for run in _runs_between(data, blocks, embedded):
            for block in _join(data, run):
                checkpoint()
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
    for (start, end), mark in _landmarks(data, done):
        blocks += _blocks(data, done, start)
        level, done = mark.level, end
        if not level:
            blocks += _trimmed(data, _table(data, start, end) if mark.kind == "table" else _Block(start, end, "code"))
            continue
        if blocks:
            yield None, stranded
            yield _name(trail), blocks
            blocks, bare, stranded = [], [], []
        elif bare and level <= trail[-1][0]:
            stranded += bare
            bare = []
        trail = [*(above for above in trail if above[0] < level), (level, _ANCHOR.sub("", mark.name).strip())]
        bare += _trimmed(data, _Block(start, end))
    blocks += _blocks(data, done, len(data))
    yield None, stranded if blocks else stranded + bare
    yield _name(trail), blocks


def _name(trail: list[tuple[int, str]]) -> str | None:
    names = [name for _, name in trail if name]
    while len(names) > 1 and sum(map(len, names)) > MAX_HEADING_CHARS:
        del names[0]
    return " > ".join(names) or None


def _landmarks(data: bytes, offset: int) -> Iterator[tuple[Span, markdown.Block]]:
    """Headings, tables and fenced code, each with its span in bytes. What follows a fence left open may be prose."""
    text, done = data[offset:].decode(), 0
    for block in markdown.blocks(text):
        if not block.missing_fence:
            start = offset + len(text[done : block.start].encode())
            offset, done = start + len(text[block.start : block.end].encode()), block.end
            yield (start, offset), block


def _table(data: bytes, start: int, end: int) -> _Block:
    columns = markdown.cells_of(data[start : data.index(b"\n", start)].decode())
    is_long = end - start > MAX_BYTES and any(columns)
    return _Block(start, end, "rows", " | ".join(columns)[:MAX_HEADING_CHARS] if is_long else None)


def _blocks(data: bytes, start: int, end: int) -> Iterator[_Block]:
    """The paragraphs and indented code blocks between two landmarks."""
    code: _Block | None = None
    for paragraph in _paragraphs(data, start, end):
        is_indented = data.endswith((b"    ", b"\t"), 0, paragraph.start)
        if is_indented and is_code("\t" + data[paragraph.start : paragraph.end].decode()):
            code = _Block(code.start if code else paragraph.start, paragraph.end, "code")
            continue
        if code:
            yield code
            code = None
        yield replace(paragraph, kind="rows") if data.startswith(b"|", paragraph.start) else paragraph
    if code:
        yield code


def _paragraphs(data: bytes, start: int, end: int) -> Iterator[_Block]:
    for gap in _GAP.finditer(data, start, end):
        yield from _trimmed(data, _Block(start, gap.start()))
        start = gap.end()
    yield from _trimmed(data, _Block(start, end))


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
        at = _break_near(data, block.kind, start, start + (end - start) // parts)
        yield from _trimmed(data, replace(block, start=start, end=at))
        ink = _INK.search(data, at, end)
        start = ink.start() if ink else end
    if start < end:
        yield replace(block, start=start)


def _breaks(data: bytes, kind: str, start: int) -> Iterator[list[int]]:
    """The places where a part that begins at `start` may end, in groups from the best to the worst."""
    earliest, latest = start + (1 if kind == "rows" else MAX_BYTES // 4), start + MAX_BYTES
    for pattern in _BREAKS[kind]:
        yield [found.end() for found in pattern.finditer(data, earliest, latest)]
    text = _PLAIN_LINE_END.sub(b" ", data[start:latest]).decode(errors="ignore")
    ends = (start + len(text[:opening].encode()) for opening, _ in sentence_spans(text))
    yield [end for end in ends if end > earliest]
    for pattern in _LAST_BREAKS:
        yield [found.end() for found in pattern.finditer(data, earliest, latest)]


def _break_near(data: bytes, kind: str, start: int, target: int) -> int:
    if ends := next(filter(None, _breaks(data, kind, start)), None):
        return min(ends, key=lambda end: abs(end - target))
    while data[target] & 0xC0 == 0x80:
        target -= 1
    return target
