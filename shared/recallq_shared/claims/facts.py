"""A file or a symbol of a snapshot, as a claim cites it: all its lines, with those of the symbols inside it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from recallq.wire.code import CodeFile
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.accept import unpacked
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)


@dataclass(frozen=True, slots=True)
class Fact:
    source_key: str
    span: list[int]
    text: bytes
    items: list[int]
    scope: NamedScope
    attribution: dict[str, Any]


def _splits(fact_id: str) -> list[tuple[str, str | None]]:
    """Each way to split a fact ID into a file and a symbol, since either may contain a `#`."""
    marks = [at for at, character in enumerate(fact_id) if character == "#"]
    return [(fact_id, None), *((fact_id[:at], fact_id[at + 1 :]) for at in marks)]


class SnapshotFacts:
    """The code facts of one snapshot. Items can be looked up only by snapshot, so all wanted facts are read at once."""

    def __init__(self, connection: Connection, snapshot_id: int, wanted: Iterable[str]) -> None:
        self._connection, self._snapshot_id = connection, snapshot_id
        self._file = lru_cache(1)(self._read_file)
        self._items: dict[str, list[Any]] = {}
        files = list({source_key for fact_id in wanted for source_key, _ in _splits(fact_id)})
        for source_key, *item in connection.execute(SQL["items"], [snapshot_id, files]):
            self._items.setdefault(source_key, []).append(item)

    def find(self, fact_id: str) -> Fact | None:
        for source_key, symbol in _splits(fact_id):
            for item, title, _, _ in self._items.get(source_key, ()):
                if title == symbol:
                    return self._fact(source_key, symbol, item)
        return None

    def _fact(self, source_key: str, symbol: str | None, first_item: int) -> Fact:
        file = self._file(source_key.partition(":")[2])
        lines = file.text.encode().removesuffix(b"\n").split(b"\n")
        first, last = next((each.lines for each in file.symbols if each.name == symbol), (1, len(lines)))
        start, text = sum(len(line) + 1 for line in lines[: first - 1]), b"\n".join(lines[first - 1 : last])
        end = start + len(text)
        items = {item for item, _, begins, ends in self._items[source_key] if begins < end and ends > start}
        scope, attribution = one(self._connection.execute(SQL["labels"], [self._snapshot_id, first_item]))
        shown = {name: value for name, value in attribution.items() if value and name != "heading"}
        return Fact(source_key, [start, end, first, last], text, sorted({first_item, *items}), scope, shown)

    def _read_file(self, path: str) -> CodeFile:
        return unpacked(one(self._connection.execute(SQL["file"], [self._snapshot_id, path], binary=True))[0])
