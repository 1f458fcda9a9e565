"""The steps that all kinds of erasure share. Each must run inside a `Change`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from recallq_shared.access.scopes import user_digest
from recallq_shared.jobs import durable
from recallq_shared.storage.changes import NEVER, Change, changing
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


@contextmanager
def erasing(connection: Connection, brain_id: int) -> Iterator[Change]:
    with changing(connection, brain_id) as change:
        yield change
        queue_purge(change)
    durable.wake()


def queue_purge(change: Change, *, on_request: bool = True, user_id: str | None = None) -> None:
    """Each erasure has a job of its own: one that is already running may have made its last check.

    Until the job has dropped the user's own recalls from Redis, it is the tombstone that withholds them.
    """
    if not change.erases:
        change.erases = True
        erasure = {"epoch": change.epoch, "user": user_digest(user_id)}
        durable.create(change.connection, change.brain.id, "purge", erasure)
        if on_request:
            change.connection.execute(SQL["on_request"], [change.epoch, change.brain.id])


def erase_items(change: Change, ids: Sequence[int]) -> None:
    """Hide these items for good. The code facts among them stop supporting claims."""
    queue_purge(change)
    change.touch(ids)
    buried = change.connection.execute(
        SQL["tombstone_items"], {"never": NEVER, "brain": change.brain.id, "ids": list(ids)}
    )
    if snapshots := list({snapshot for (snapshot,) in buried if snapshot is not None}):
        drop_supports(change, column(change, SQL["supports_in_snapshots"], snapshots=snapshots))


def erase_sources(change: Change, ids: Sequence[int]) -> None:
    """The sources must be locked. Their items stay as they are until the purge, so this is quick at any size."""
    queue_purge(change)
    messages = column(change, SQL["tombstone_sources"], ids=list(ids))
    change.erased.sources += len(messages)
    change.erased.messages += sum(messages)
    change.touch(column(change, SQL["items_of_sources"], ids=list(ids)))
    drop_supports(change, column(change, SQL["supports_in_sources"], ids=list(ids)))


def erase_claims(change: Change, ids: Sequence[int]) -> None:
    if ids:
        touch_claims(change, ids)
        erase_items(change, column(change, SQL["items_of_claims"], ids=list(ids)))
        change.erased.claims += change.connection.execute(SQL["delete_claims"], [list(ids)]).rowcount


def drop_supports(change: Change, ids: Sequence[int]) -> None:
    """Delete supports. A revision that is left with none is deleted too, and if it is the newest, so is its claim."""
    if not ids:
        return
    erase_claims(change, column(change, SQL["claims_left_exposed"], ids=list(ids)))
    claims = column(change, SQL["claims_of_supports"], ids=list(ids))
    touch_claims(change, claims)
    change.connection.execute(SQL["delete_supports"], [list(ids)])
    emptied = change.connection.execute(SQL["delete_unsupported"], [claims]).fetchall()
    erase_claims(change, [claim for claim, to_epoch in emptied if to_epoch == NEVER])
    erase_items(change, column(change, SQL["items_without_revision"], ids=claims))


def touch_claims(change: Change, ids: Sequence[int]) -> None:
    """Touch all that a change to these claims affects: themselves, their rivals, and the items that they withhold."""
    change.touch(column(change, SQL["affected_by_claims"], ids=list(ids)))


def column(change: Change, query: str, **params: object) -> list[int]:
    return [value for (value,) in change.connection.execute(query, params | {"brain": change.brain.id})]
