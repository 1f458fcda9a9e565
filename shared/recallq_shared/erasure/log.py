"""The erasure log, which says what was erased without holding a name or a text.

`sieve` uses it to keep erased things out of writes, and `replay` to erase them again from an older backup or archive.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import msgspec

from recallq.wire.erasure import EntryKind, ErasureEntry
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.database import Connection, named_queries, one, rows_as
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
_ROWS_AT_ONCE = 10_000


class Mark(NamedTuple):
    """The digests of one version of a document, or of one message."""

    part: str
    """Recognises it within its own source."""
    content: str
    """Recognises it in any source."""


@dataclass(frozen=True, slots=True)
class Digests:
    """Makes the digests of one brain. They are stored, so their recipes must never change."""

    key: bytes

    def of(self, *parts: object) -> str:
        return hashlib.blake2b(msgspec.json.encode(parts), key=self.key, digest_size=16).hexdigest()

    @property
    def family(self) -> str:
        return self.of("family")

    def scope(self, scope: NamedScope) -> dict[str, str]:
        return {name: self.of(name, value) for name, value in scope.items()}

    def document(self, text_digest: bytes) -> Mark:
        return Mark(*[self.of("document", text_digest)] * 2)

    def message(self, id: str, text: str, occurred_at: datetime | None) -> Mark:
        """Many messages have one text, so it takes the time or the ID as well to recognise one."""
        return Mark(
            self.of("part", id, text), self.of("said", occurred_at.astimezone(UTC) if occurred_at else id, text)
        )


def digests_of(connection: Connection, brain_id: int) -> Digests:
    return Digests(one(connection.execute(SQL["key"], [brain_id]))[0])


def stored_marks(
    connection: Connection, digests: Digests, sources: Sequence[int], message_id: str | None = None
) -> Iterator[tuple[int, str | None, Mark]]:
    """Yield the source, any message ID and the mark of each text in the sources, or of that one message."""
    rows = connection.execute(SQL["texts"], {"sources": list(sources), "message": message_id}, binary=True)
    for source, text_digest, id, text, occurred_at in rows:
        yield source, id, digests.document(text_digest) if id is None else digests.message(id, text, occurred_at)


class Recorder:
    """Logs one erasure. Call it before the rows go."""

    def __init__(self, connection: Connection, brain_id: int) -> None:
        self._connection, self._brain_id = connection, brain_id
        self._digests = digests_of(self._connection, self._brain_id)
        self._at = one(self._connection.execute("SELECT clock_timestamp()"))[0]

    def ids(self, kind: EntryKind, ids: Iterable[object], scope: NamedScope | None = None) -> None:
        hidden = self._digests.scope(scope or {})
        self._add({"kind": kind, "subject": self._digests.of(kind, id), "scope": hidden} for id in ids)

    def sources(self, sources: Sequence[int]) -> None:
        named = self._named(sources)
        self._add({"kind": "source"} | each for each in named.values())
        marks = stored_marks(self._connection, self._digests, sources)
        self._add({"kind": "text"} | named[source] | mark._asdict() for source, _, mark in marks)

    def message(self, source: int, message_id: str) -> None:
        self.messages(
            source, [mark for *_, mark in stored_marks(self._connection, self._digests, [source], message_id)]
        )

    def messages(self, source: int, marks: Iterable[Mark]) -> None:
        named = self._named([source])[source]
        self._add({"kind": "message"} | named | mark._asdict() for mark in marks)

    def _named(self, sources: Sequence[int]) -> dict[int, dict[str, object]]:
        return {
            source: {
                "subject": self._digests.of("source", key),
                "content": chat and self._digests.of("chat", chat),
                "scope": self._digests.scope(scope),
            }
            for source, key, chat, scope in self._connection.execute(SQL["sources"], [list(sources)])
        }

    def _add(self, rows: Iterable[dict[str, object]]) -> None:
        shared = {"at": self._at, "brain_id": self._brain_id, "family": self._digests.family}
        _insert(self._connection, (shared | row for row in rows))


def has_any(connection: Connection, brain_id: int, kind: EntryKind, ids: Iterable[object], scope: NamedScope) -> bool:
    """Whether one of these was erased, unless that was another user's than the scope's."""
    digests = digests_of(connection, brain_id)
    asked = [[digests.of(kind, id) for id in ids], brain_id, digests.scope(scope).get("user_id")]
    return bool(connection.execute(SQL["has_any"], asked).rowcount)


def add(connection: Connection, entries: Iterable[ErasureEntry]) -> list[int]:
    """Add the entries that the log lacks, and return their IDs."""
    return _insert(connection, (entry.model_dump() for entry in entries))


def _insert(connection: Connection, rows: Iterator[dict[str, object]]) -> list[int]:
    added: list[int] = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        added += (id for (id,) in connection.execute(SQL["add"], [as_json(batch)]))
    return added


def page(connection: Connection, after: int, limit: int) -> list[ErasureEntry]:
    return rows_as(ErasureEntry, connection, SQL["page"], [after, limit])


def entries(connection: Connection) -> Iterator[ErasureEntry]:
    after = 0
    while batch := page(connection, after, _ROWS_AT_ONCE):
        yield from batch
        after = batch[-1].id
