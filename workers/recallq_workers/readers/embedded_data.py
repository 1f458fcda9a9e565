"""Pictures that Markdown or HTML holds as base64 `data:` URIs. Offsets are in bytes."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_DATA_URI = re.compile(
    rb"data:[\w/+.-]{0,100}+(?:;[\w=.-]{1,60}){0,3};base64,[ ]?[\w+/%-]{16,}+"
    rb"(?:(?:\r?\n|\\n|&#10;)[ \t]*+(?:[\w+/]{60,}+|[\w+/]++(?=[=)\"'>])))*+=*+"
)
_BEFORE_URI = re.compile(rb"(?:!\[[^] \n]*]\(|^ {0,3}\[[^]\n]*]:[ \t]*|\()<?\Z|<img\s[^<>]*\Z", re.M)
_REST_OF_TAG = re.compile(rb"[^<>]{0,300}>")
_REST_OF_LINK = re.compile(rb">?(?:[ \t]+\"[^\"\n]{0,200}\")?\)?")
_DESCRIBED = re.compile(rb"\balt=[\"'][^\"']* ")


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
