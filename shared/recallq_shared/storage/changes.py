"""Changing what a brain would answer: one transaction, one new epoch."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Literal

import msgspec

from recallq.wire.erasure import Erased
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage import brains, postings
from recallq_shared.storage.brains import BrainState, decode_brain_state, read_brain_state
from recallq_shared.storage.database import Connection, named_queries
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
_ADD = SQL["add"].format(append_postings=postings.SQL["append"])
_LOCK_AND_READ = SQL["lock_and_read"].format(state=brains.SQL["state"])
NEVER = 2**63 - 1
"""The `to_epoch` of an item that is current, and the `from_epoch` of one that is erased."""


class NewItem(msgspec.Struct, kw_only=True):
    """A row of `items`, before it is numbered and indexed."""

    kind: Literal["fragment", "claim", "code"]
    key: str
    source_key: str
    text: str
    span: list[int]
    position: int = 0
    scope: NamedScope = {}
    collection: str | None = None
    trusted: bool = False
    occurred_at: datetime | None = None
    source_id: int | None = None
    version: int | None = None
    claim_id: int | None = None
    snapshot_id: int | None = None
    signature: bytes | None = None
    message_id: str | None = None
    speaker: str | None = None
    title: str | None = None
    heading: str | None = None
    lineage: list[str] = []
    attribution: dict[str, Any] | None = None
    recorded: dict[str, Any] | None = None
    standing: bool = False


class Entry(msgspec.Struct):
    """An item with what the index keeps of it."""

    item: NewItem
    terms: dict[str, int]
    length: int
    description: bytes
    digest: bytes

    @property
    def stored_length(self) -> int:
        return min(max(self.length, 1), 2**15 - 1)


class _Terms(msgspec.Struct, array_like=True):
    terms: dict[str, int]


def terms_of(description: bytes) -> dict[str, int]:
    return msgspec.msgpack.decode(description, type=_Terms).terms


def item_key(*parts: object) -> str:
    """The ID that callers see. It comes from what the item is, never from when it arrived."""
    digest = hashlib.blake2b(msgspec.json.encode(parts), digest_size=10).digest()
    return base64.b32encode(digest)[:12].decode().lower()


def index_entries(
    connection: Connection,
    brain: int,
    generation: int,
    numbered: Iterable[tuple[int, Entry]],
    new_at_epoch: int | None = None,
) -> None:
    """Write the descriptions and postings of items, in rising order. If they are new, write their own rows too."""
    for block, entries in postings.by_block(numbered):
        items = [_row_of(item_id, entry) for item_id, entry in entries] if new_at_epoch else []
        rows = {
            "items": as_json(items),
            "descriptions": as_json({item_id: entry.description for item_id, entry in entries}),
            "postings": as_json(postings.packed((item_id, entry.terms) for item_id, entry in entries)),
        }
        connection.execute(
            _ADD, {"brain": brain, "generation": generation, "block": block, "epoch": new_at_epoch, **rows}
        )


def _row_of(item_id: int, entry: Entry) -> dict[str, Any]:
    return msgspec.structs.asdict(entry.item) | {"id": item_id, "length": entry.stored_length, "digest": entry.digest}


class Change:
    """One change to a brain. It holds the brain's lock, which must be taken before any lock on a source."""

    def __init__(self, connection: Connection, brain: BrainState) -> None:
        self.connection, self.brain = connection, brain
        self.epoch = brain.epoch + 1
        self.last_item = brain.last_item
        self.touched: set[int] = set()
        self.erases = False
        """If it is set, no earlier result that holds a touched item is delivered again."""
        self.erased = Erased()
        self.scopes: list[NamedScope] = []

    def add(self, entries: Sequence[Entry]) -> range:
        """Add items, whose vectors must be there already, and return their IDs."""
        ids = range(self.last_item + 1, self.last_item + 1 + len(entries))
        index_entries(self.connection, self.brain.id, self.brain.generation, zip(ids, entries, strict=True), self.epoch)
        self.last_item += len(entries)
        return ids

    def close(self, ids: Sequence[int]) -> None:
        """Take items out of recall from this epoch on. History keeps them."""
        if ids:
            self.connection.execute(SQL["close"], {"epoch": self.epoch, "brain": self.brain.id, "ids": list(ids)})
            self.touch(ids)

    def touch(self, ids: Iterable[int]) -> None:
        """Record the existing items whose eligibility this change may alter. Workers check only those again."""
        self.touched.update(ids)

    def affect(self, scope: NamedScope) -> None:
        """End the cached results of those who see this scope, as adding or touching an item of it would.

        A change that adds, touches and affects nothing ends everybody's.
        """
        self.scopes.append(scope)


def lock_brain(connection: Connection, brain_id: int) -> BrainState:
    """Shut out other changes until the transaction ends. Readers, and writers who only store, go on."""
    if locked := connection.execute(_LOCK_AND_READ, {"brain": brain_id}).fetchone():
        return decode_brain_state(locked[0])
    connection.execute(SQL["lock"], [brain_id])
    return read_brain_state(connection, brain_id)


@contextmanager
def changing(connection: Connection, brain_id: int) -> Iterator[Change]:
    with connection.transaction(), changing_in_transaction(connection, brain_id) as change:
        yield change


@contextmanager
def changing_in_transaction(connection: Connection, brain_id: int) -> Iterator[Change]:
    """As `changing`, less the savepoint: the caller's transaction must roll back if the change fails."""
    change = Change(connection, lock_brain(connection, brain_id))
    yield change
    raised = {
        "brain": brain_id,
        "epoch": change.epoch,
        "first_item": change.brain.last_item + 1,
        "last_item": change.last_item,
        "erases": change.erases,
        "touched": sorted(change.touched),
        "scopes": as_json(change.scopes),
        "for_all": not (change.touched or change.scopes or change.last_item > change.brain.last_item),
    }
    connection.execute(SQL["raise_epoch"], raised)
