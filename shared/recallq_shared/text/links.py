"""Links that a writer put in a text: Markdown's and a wiki's."""

import posixpath
import re
from urllib.parse import unquote

from recallq_shared.text.stemming import fold
from recallq_shared.text.storable import storable

MAX_ADDRESS_BYTES = 180

_MARKDOWN = re.compile(r"\]\(\s?(?:<([^<>\n]{1,500})>|([^\s()]{1,500}))|^ {0,3}\[[^\]\n]{1,200}\]: +(\S{1,500})", re.M)
_WIKI = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_PAGE_SUFFIX = re.compile(r"(?:/(?:index|readme))?(?:\.(?:md|mdx|markdown|rst|txt|html?))?/?$")


def address(source: str) -> str:
    """One spelling for the ways to point at a page: `Guide/Setup.md`, `guide/setup/` and `guide/setup/index.html`."""
    page = _PAGE_SUFFIX.sub("", fold(source).replace("\\", "/"), count=1).lstrip("/") or source
    return page.encode()[-MAX_ADDRESS_BYTES:].decode(errors="ignore")


def markdown_links(text: str, source: str) -> list[tuple[str, str]]:
    """Each target as written, with an address that it may mean: beside `source`, or a source's whole ID."""
    links = []
    for found in _MARKDOWN.finditer(text) if "]" in text else ():
        written = found[1] or found[2] or found[3]
        if path := storable(unquote(written.partition("#")[0])):
            beside = path if "://" in path else posixpath.normpath(posixpath.join(posixpath.dirname(source), path))
            links += [(written, meant) for meant in dict.fromkeys((address(beside), address(path)))]
    return [(written, meant) for written, meant in links if not meant.startswith(".")]


def wiki_links(text: str) -> list[str]:
    """The page named in each `[[Page]]`, `[[Page|label]]` or `[[Page#Section]]`."""
    return [page.strip() for page in _WIKI.findall(text) if page.strip()]
