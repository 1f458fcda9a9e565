"""The retained text of a document, written block by block as Markdown."""

import re
import unicodedata
from collections.abc import Iterable

from recallq.wire.base import MAX_TEXT_BYTES, size_of
from recallq.wire.sources import Location, Source
from recallq_shared.text.markdown import blocks
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.file import Empty, File, Refusal

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\ud800-\udfff]")
_LOOKS_LIKE_MARKUP = re.compile(
    r"^(?= {0,3}(?:#{1,6}\s|```|~~~|[=-]+$|<[!?](?!.*>)|<(?i:script|pre|style|textarea)\b(?!.*</)))", re.MULTILINE
)
"""A line that would be a heading, or would open a block that hides the headings after it."""
_UNTITLED = re.compile(r"untitled\b.*|microsoft word - .*|powerpoint presentation|word document|.*\.\w{3,4}", re.I)
_LABEL_CHARACTERS = 300


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def _indented_line(line: str) -> str:
    text = one_line(line)
    indent = line[: len(line) - len(line.lstrip())].replace("\xa0", " ")
    return indent + text if text and indent != " " else text


def label(text: str | None) -> str | None:
    """The text, tidied and cut to be used as a title or a speaker."""
    return one_line(text or "")[:_LABEL_CHARACTERS] or None


def property_title(title: str | None) -> str | None:
    """A title from a file's properties, unless a program made it up."""
    return None if _UNTITLED.fullmatch(title or "") else label(title)


def fence_for(code: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])


def check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise Refusal("limit_exceeded", f"holds more than the limit of {MAX_TEXT_BYTES >> 20} MiB of text; split it")


class Draft:
    """Refuses the file as soon as the text passes the limit."""

    def __init__(self) -> None:
        self.first_heading: str | None = None
        self._blocks: list[str] = []
        self._size = 0
        self._locations: list[Location] = []
        self._next_location: Location | None = None

    def __bool__(self) -> bool:
        return bool(self._blocks)

    def turn_to(self, *, page: int | None = None, slide: int | None = None, sheet: str | None = None) -> None:
        self._next_location = Location(start=self._size, page=page, slide=slide, sheet=label(sheet))

    def heading(self, level: int, text: str) -> None:
        if text := one_line(text):
            self.first_heading = self.first_heading or label(text)
            self._add(f"{'#' * min(level, 6)} {text}")

    def paragraph(self, text: str, *, keep_indents: bool = False) -> None:
        """Its line breaks are kept."""
        lines = filter(None, map(_indented_line if keep_indents else one_line, text.splitlines()))
        self._add(_LOOKS_LIKE_MARKUP.sub(r"\\", "\n".join(lines)))

    def code(self, text: str, language: str = "") -> None:
        if text := _INVISIBLE.sub("", text).rstrip().lstrip("\n"):
            fence = fence_for(text)
            self._add(f"{fence}{language}\n{text}\n{fence}")

    def markdown(self, text: str, *, deeper: int = 0) -> None:
        """Text that is Markdown already. Its headings go `deeper` levels down, and a fence left open is closed."""
        text = _INVISIBLE.sub("", text).strip("\n").rstrip()
        pieces, done, closing = [], 0, ""
        for block in blocks(text):
            if block.level:
                self.first_heading = self.first_heading or (None if deeper else label(block.name))
                pieces += [text[done : block.start], f"{'#' * min(block.level + deeper, 6)} {block.name}"]
                done = block.end
            elif block.missing_fence and block.end == len(text):
                opening = text[block.start :].partition(block.missing_fence)[0]
                closing = f"\n{' ' * len(opening)}{block.missing_fence}"
        self._add("".join([*pieces, text[done:], closing]))

    @property
    def text(self) -> str:
        return "\n\n".join(self._blocks)

    @property
    def room(self) -> int:
        """How many more bytes it may take."""
        return MAX_TEXT_BYTES - self._size

    def _add(self, block: str) -> None:
        if not block:
            return
        if self._next_location:
            self._locations.append(self._next_location)
            self._next_location = None
        self._blocks.append(block)
        self._size += size_of(block) + 2
        check_size(self._size)

    def source(
        self, file: File, *, title: str | None = None, stated_date: object = None, dates: Iterable[object] = ()
    ) -> Source:
        """`dates` are those of the file's properties."""
        if not self:
            raise Empty
        return Source(
            id=file.name,
            text=self.text + "\n",
            title=label(title) or label(file.stem),
            occurred_at=date_of(file, stated_date, self.first_heading, dates),
            locations=self._locations,
        )
