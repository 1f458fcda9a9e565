"""The parts of Markdown that are not prose: front matter, tables and embedded pictures. Offsets are in bytes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

Span = tuple[int, int]

MAX_FRONT_MATTER_BYTES = 2000
"""Longer front matter is too much to index with every fragment, and is cut as text."""

_FRONT_MATTER = re.compile(
    rb"(?:\xef\xbb\xbf)?\s{0,20}+(?P<mark>---|\+\+\+)[ \t\r]*+\n(?P<fields>.{0,%d}?)^(?:(?P=mark)|\.\.\.)[ \t\r]*+$"
    % MAX_FRONT_MATTER_BYTES,
    re.DOTALL | re.MULTILINE,
)
_FIELD = re.compile(r"[\"']?\w[\w .-]{0,40}[\"']?\s*(?::(?:\s|$)|=)")
_CONTINUATION = re.compile(r"$|[\s#\[\]}-]")
_YAML_DOCUMENT = re.compile(rb"\s*+[a-z]\w*+:\s")
_USUAL_KEY = re.compile(r"^(?:title|date|tags?|keywords|categor(?:y|ies)|alias(?:es)?)\s*[:=]", re.I | re.MULTILINE)

_HEADER_RULE = re.compile(
    rb"^(?=[^\n|]*+\|)[ \t>]*+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:[|+]|(?=\r?$)))++[ \t\r]*+$", re.MULTILINE
)
_ROWS = re.compile(rb"(?:\n[^\n|]*+\|[^\n]*+)++")
_CELL_BORDER = re.compile(r"(?<!\\)\|")

_DATA_URI = re.compile(
    rb"data:[\w/+.-]{0,100}+(?:;[\w=.-]{1,60}){0,3};base64,[ ]?[\w+/%-]{16,}+"
    rb"(?:(?:\r?\n|\\n|&#10;)[ \t]*+(?:[\w+/]{60,}+|[\w+/]++(?=[=)\"'>])))*+=*+"
)
_BEFORE_URI = re.compile(rb"(?:!\[[^] \n]*]\(|^ {0,3}\[[^]\n]*]:[ \t]*|\()<?\Z|<img\s[^<>]*\Z", re.M)
_REST_OF_TAG = re.compile(rb"[^<>]{0,300}>")
_REST_OF_LINK = re.compile(rb">?(?:[ \t]+\"[^\"\n]{0,200}\")?\)?")
_DESCRIBED = re.compile(rb"\balt=[\"'][^\"']* ")


@dataclass(frozen=True, slots=True)
class FrontMatter:
    end: int
    labels: str
    """Its words, without the keys that nearly every note has."""


def find_front_matter(data: bytes) -> FrontMatter | None:
    """Fields between two rules at the very start. Prose between two rules, or a stream of YAML, is not that."""
    found = _FRONT_MATTER.match(data)
    if not found or _YAML_DOCUMENT.match(data, found.end()):
        return None
    fields = found["fields"].decode()
    lines = [line for line in fields.splitlines() if not _CONTINUATION.match(line)]
    if not all(map(_FIELD.match, lines)) or (fields.strip() and not lines):
        return None
    return FrontMatter(found.end(), " ".join(_USUAL_KEY.sub("", fields).split()))


@dataclass(frozen=True, slots=True)
class Table:
    start: int
    rows_start: int
    """Where the line under the header ends."""
    end: int
    columns: list[str]


def find_tables(data: bytes, start: int, end: int) -> Iterator[Table]:
    for rule in _HEADER_RULE.finditer(data, start, end):
        if rule.start() > start and (rows := _ROWS.match(data, rule.end(), end)):
            header = max(start, data.rfind(b"\n", start, rule.start() - 1) + 1)
            yield Table(header, rule.end(), rows.end(), cells_of(data[header : rule.start()].decode()))
            start = rows.end()


def cells_of(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.strip().lstrip("> ").removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]


def find_embedded_data(data: bytes) -> Iterator[Span]:
    """Each base64 `data:` URI, with the markup around it unless that describes the picture."""
    done = 0
    for uri in _DATA_URI.finditer(data):
        start, end = max(uri.start(), done), uri.end()
        if before := _BEFORE_URI.search(data, max(done, start - 300), start):
            after = (_REST_OF_TAG if before[0].startswith(b"<") else _REST_OF_LINK).match(data, end)
            if after and not _DESCRIBED.search(before[0] + after[0]):
                start, end = before.start(), after.end()
        if end > done:
            yield start, (done := end)


def without_embedded_data(text: str) -> str:
    """With as many lines as before."""
    data = text.encode(errors="surrogatepass")
    return _DATA_URI.sub(lambda uri: b"\n" * uri[0].count(b"\n"), data).decode(errors="surrogatepass")
