"""EPUB books: the chapters in reading order."""

import posixpath
import re
from urllib.parse import unquote

from recallq.wire.sources import Source
from recallq_workers.readers import html
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.draft import Draft
from recallq_workers.readers.file import File, Refusal
from recallq_workers.readers.package import open_package, parse_xml

_SELF_CLOSING = re.compile(r"<(?!br|hr|img|col\b)([\w:]++)([^<>]*+)(?<=/)>")
_MATH_PREFIX = re.compile(r"(</?)(?:m|mml|math):")


def read(file: File) -> list[Source]:
    draft = Draft()
    with open_package(file) as archive:
        members = set(archive.namelist())
        path = next(parse_xml(archive.read("META-INF/container.xml")).iter("{*}rootfile")).get("full-path", "")
        book = parse_xml(archive.read(path))
        locked = set()
        if "META-INF/encryption.xml" in members:  # which may list only fonts
            ciphers = parse_xml(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
            locked = {unquote(cipher.get("URI", "")) for cipher in ciphers}
        addresses = {item.get("id"): unquote(item.get("href", "")) for item in book.iter("{*}item")}
        for entry in book.iter("{*}itemref"):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(path), addresses.get(entry.get("idref"), "")))
            if name in locked:
                raise Refusal("encrypted_file", "is protected by DRM; add a copy without it")
            if name in members:
                _write_chapter(draft, File(file.name, archive.read(name), file.warnings))
            else:
                file.warn(f"its chapter {name[:100]!r} is missing")
    dates = [date.text for date in book.iter("{*}date")]
    return [draft.source(file, title=book.findtext(".//{*}title"), dates=dates[:1])]


def _write_chapter(draft: Draft, chapter: File) -> None:
    # To a parser of HTML, XHTML's `<title/>` opens an element that never ends.
    markup = _SELF_CLOSING.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", decode(chapter))
    page = html.parse(chapter, "<html>" + _MATH_PREFIX.sub(r"\1", markup))
    if page.find(".//img") is not None:
        chapter.left_out("pictures")
    for link in page.iter("a"):
        if "//" not in link.get("href", "//"):  # another chapter is no source of its own
            link.set("href", "")
    html.write_page(draft, page, whole=True)
