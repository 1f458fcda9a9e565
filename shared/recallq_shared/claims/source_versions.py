"""A published version of a source, as a claim cites it: its labels, its text and its fragments."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.quotes import QuoteRange, Texts
from recallq_shared.lazy import lazy
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


@dataclass
class SourceVersion:
    connection: Connection
    only: str | None
    """The one message that is read, so that citing it costs little however long its conversation is."""
    source_id: int
    version: int
    epoch: int
    title: str | None
    occurred_at: datetime | None
    scope: NamedScope
    collection: str | None
    metadata: dict[str, Any]
    is_document: bool

    @lazy
    def texts(self) -> Texts:
        return {name: text.encode() for name, text in self._rows("texts")}

    @lazy
    def _fragments(self) -> dict[str | None, list[tuple[int, int, int]]]:
        fragments = defaultdict(list)
        for name, item, start, end in self._rows("fragments"):
            fragments[name].append((item, start, end))
        return fragments

    def items_at(self, places: Iterable[QuoteRange]) -> list[int]:
        return [
            item
            for place in places
            for item, start, end in self._fragments.get(place.message_id, ())
            if start < place.end and end > place.start
        ]

    def fragments(self) -> list[tuple[int, bytes]]:
        """Each item with its text."""
        return [
            (item, self.texts[name][start:end]) for name, spans in self._fragments.items() for item, start, end in spans
        ]

    def said(self) -> tuple[str | None, datetime | None]:
        """The speaker and the time of the message that `only` names."""
        speaker, occurred_at = self._rows("said")[0] if self.only else (None, None)
        return speaker, occurred_at

    def message_metadata(self, message_id: str | None) -> dict[str, Any]:
        """The message's own, without its conversation's."""
        named = {"source": self.source_id, "version": self.version, "message": message_id}
        row = self.connection.execute(SQL["message_metadata"], named).fetchone() if message_id else None
        return row[0] if row else {}

    def _rows(self, name: str) -> list[Any]:
        named = {"source": self.source_id, "version": self.version, "epoch": self.epoch, "only": self.only}
        return self.connection.execute(SQL[name], named).fetchall()


def read_version(
    connection: Connection, source_id: int, version: int | None, only: str | None = None
) -> SourceVersion | None:
    row = connection.execute(SQL["labels"], [source_id, version]).fetchone()
    return SourceVersion(connection, only, *row) if row else None
