"""From a published file to the rows of its facts. Each line is quoted by the innermost symbol that holds it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

from recallq.wire.code import CodeFile, Symbol, fact_id
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.changes import NewItem, item_key
from recallq_workers.ingest.cutting import MAX_BYTES, cut
from recallq_workers.ingest.passages import Cut

_MARKDOWN = (".md", ".mdx", ".markdown", ".rst")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_LONGEST_WHOLE = 2000
"""A function that is a little too long reads better in one piece."""


@dataclass(frozen=True, slots=True)
class SnapshotLabels:
    """The snapshot that a file is of."""

    id: int
    key: str
    repository: str
    revision: str
    scope: NamedScope
    trusted: bool


def items_of(file: CodeFile, origin: SnapshotLabels) -> list[NewItem]:
    """The file's own items, then each symbol's. Every fact has at least one, and a fact's items are consecutive."""
    source = fact_id(origin.repository, file.path)
    revision = origin.revision[:12] if _COMMIT.fullmatch(origin.revision) else origin.revision
    attribution = {"repository": origin.repository, "revision": revision, "path": file.path, "title": None}
    labels = {s.name: {"kind": s.kind, "aliases": list({short_name(s.name)} - {s.name})} for s in file.symbols}
    return [
        NewItem(
            kind="code",
            key=item_key(origin.key, file.path, name, piece.bytes),
            source_key=source,
            snapshot_id=origin.id,
            position=position,
            text=piece.text,
            span=[*piece.bytes, *piece.lines],
            title=name,
            heading=f"{file.path} > {piece.heading}" if piece.heading else file.path,
            scope=origin.scope,
            trusted=origin.trusted,
            lineage=[item_key(source)],
            attribution=attribution | {"symbol": name, "heading": piece.heading},
            recorded=labels[name] if name and position == 0 else None,
        )
        for name, pieces in _pieces(file).items()
        for position, piece in enumerate(pieces)
    ]


def short_name(symbol: str) -> str:
    """`send_task`, of `Celery.send_task`."""
    return symbol if " " in symbol else symbol.partition("~")[0].rpartition(".")[2] or symbol


def _pieces(file: CodeFile) -> dict[str | None, list[Cut]]:
    if not file.symbols and file.path.lower().endswith(_MARKDOWN) and (fragments := cut(file.text)):
        return {None: fragments}
    lines = _Lines(file.text)
    owned: dict[str | None, list[Cut]] = {None: [], **{symbol.name: [] for symbol in file.symbols}}
    first = 0
    for name, run in groupby(_owners(file.symbols, lines.count)):
        end = first + len(list(run))
        owned[name] += lines.cut(first, end)
        first = end
    for symbol in file.symbols:
        if not owned[symbol.name]:
            owned[symbol.name] = [lines.opening(symbol.lines[0] - 1, symbol.lines[1])]
    owned[None] = owned[None] or [lines.opening(0, lines.count, whole=False)]
    return owned


def _owners(symbols: list[Symbol], count: int) -> Iterator[str | None]:
    """The symbol that owns each line. A symbol inside a function, such as a route, does not take lines from it."""
    waiting = sorted(symbols, key=lambda symbol: (-symbol.lines[0], symbol.lines[1]))
    around: list[Symbol] = []
    for line in range(1, count + 1):
        while around and around[-1].lines[1] < line:
            around.pop()
        while waiting and waiting[-1].lines[0] <= line:
            symbol = waiting.pop()
            if not around or around[-1].kind not in ("function", "method"):
                around.append(symbol)
        yield around[-1].name if around else None


class _Lines:
    def __init__(self, text: str) -> None:
        self._data = text.encode()
        lines = self._data.split(b"\n")
        self.count = len(lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self._blank = [not line.strip() for line in text.split("\n")]

    def cut(self, first: int, end: int) -> Iterator[Cut]:
        """Lines `first` up to `end`, from 0, in pieces that end at blank lines where they can."""
        while end > first and self._blank[end - 1]:
            end -= 1
        while first < end:
            if self._blank[first]:
                first += 1
                continue
            stop = end if self._size(first, end) <= _LONGEST_WHOLE else self._break(first, end)
            start, limit = self._starts[first], self._starts[stop] - 1
            while start < limit:  # Only a very long line takes more than one turn.
                step = _LONGEST_WHOLE if limit - start <= _LONGEST_WHOLE else MAX_BYTES
                piece = self._data[start : min(start + step, limit)].decode(errors="ignore")
                if text := piece.rstrip():
                    yield Cut(text, (start, start + len(text.encode())), (first + 1, first + 1 + text.count("\n")))
                start += len(piece.encode())
            first = stop

    def opening(self, first: int, end: int, *, whole: bool = True) -> Cut:
        """The text for a fact that owns no line: the start of the lines that it shares with others."""
        if not whole:
            first = self._blank.index(False)
            end = first + 1
        start = self._starts[first]
        return next(self.cut(first, end), Cut("", (start, start), (first + 1, first + 1)))

    def _size(self, first: int, end: int) -> int:
        return self._starts[end] - self._starts[first]

    def _break(self, first: int, end: int) -> int:
        stop = first + 1
        while stop < end and self._size(first, stop + 1) <= MAX_BYTES:
            stop += 1
        gaps = (line for line in range(min(stop, end - 1), (first + stop) // 2, -1) if self._blank[line])
        return next(gaps, stop)
