"""Uploaded files, from the request that stores them until they are read, retired or erased.

All but `store` are called with the brain's lock held, as it is when a worker accepts what it has read.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from recallq.wire.sources import Labels, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import not_found
from recallq_shared.sources import accept, retire
from recallq_shared.sources.kept_labels import Kept, labels_for, read_kept
from recallq_shared.sources.versions import digest_of
from recallq_shared.storage.changes import Change, changing
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
READER_VERSION = 2
"""Raise it when a reader gives another text for the same file. `recallq add` then sends its files again."""


class UploadOptions(BaseModel):
    """What the request said about its files, and who sent it."""

    labels: Labels
    pin: NamedScope
    trusted: bool
    may_move: bool = True
    kept: Kept | None = None
    """Of one file, from its earlier uploads."""

    @property
    def scope(self) -> NamedScope:
        return scopes.narrow(self.pin, scopes.named(self.labels.scope), field="labels.scope")

    def labels_of(self, sources: Sequence[Source]) -> Labels:
        """What a file with these sources is stored with."""
        return labels_for(self.labels, self.scope, self.kept.applied_to(sources) if self.kept else Labels())


def store(
    connection: Connection, job_id: str, brain_id: int, terms: UploadOptions, files: Iterable[tuple[str, bytes]]
) -> None:
    if not connection.execute(accept.SQL["lock_brain_name"], [brain_id]).rowcount:
        raise not_found("brain")
    # Settled now, and not when the file is read: by then an erasure may have taken the scope that it should keep.
    contents, rows = dict(files), []
    kept = read_kept(connection, brain_id, terms.pin, contents)
    for name, data in contents.items():
        own = terms.model_copy(update={"kept": kept.get(name)})
        scope, stored = scopes.named(own.labels_of([]).scope), own.model_dump(mode="json", exclude_defaults=True)
        rows.append((job_id, brain_id, name, Jsonb(scope), Jsonb(stored), data))
    with connection.cursor() as cursor:
        cursor.executemany(SQL["store"], rows)


def retire_sources(
    connection: Connection, brain_id: int, pin: NamedScope, files: Sequence[str], but: Sequence[int] = ()
) -> set[str]:
    """Retire the files' sources that belong to the pin, and return the names of the files that had any."""
    found = connection.execute(SQL["sources_of"], [brain_id, list(files), list(but)])
    own = {source_id: file for file, source_id, scope in found if scopes.belongs_to(scope, pin)}
    if own:
        with changing(connection, brain_id) as change:
            retire.retire_held(change, list(own))
            connection.execute(SQL["forget"], [list(own)])
    return set(own.values())


def retire_files(connection: Connection, brain_id: int, pin: NamedScope, files: Sequence[str]) -> set[str]:
    """As `retire_sources`, and no upload that is still waiting brings them back."""
    connection.execute(SQL["supersede"], [_own(connection, pin, "named", brain_id, list(files))])
    return retire_sources(connection, brain_id, pin, files)


def erasure_mark(what: Literal["source", "user"], name: str | None) -> bytes:
    """A mark that tells an unread upload to leave out an erased source or user.

    What it holds is not known until it is read.
    """
    return digest_of(what, name)


def erase_source(change: Change, pin: NamedScope, key: str) -> bool:
    """Returns whether a file had been uploaded under this ID."""
    connection, brain_id = change.connection, change.brain.id
    named = _own(connection, pin, "named", brain_id, [key])
    _erase(change, named)
    holders = [file for (file,) in connection.execute(SQL["file_of"], [brain_id, key])]
    connection.execute(SQL["erase_reports"], [_own(connection, pin, "named", brain_id, holders)])
    connection.execute(SQL["mark_erased"], [erasure_mark("source", key), _own(connection, pin, "unread", brain_id)])
    return bool(named)


def erase_user(change: Change, pin: NamedScope, user_id: str) -> None:
    connection, brain_id = change.connection, change.brain.id
    _erase(change, _own(connection, pin, "of_user", brain_id, user_id))
    connection.execute(SQL["mark_erased"], [erasure_mark("user", user_id), _own(connection, pin, "unread", brain_id)])


def _erase(change: Change, uploads: list[int]) -> None:
    change.erased.files += sum(unread for (unread,) in change.connection.execute(SQL["erase"], [uploads]))


def _own(connection: Connection, pin: NamedScope, query: str, *params: object) -> list[int]:
    return [upload for upload, scope in connection.execute(SQL[query], params) if scopes.belongs_to(scope, pin)]
