"""Uploaded files, from the request that stores them until they are read, retired or erased.

All but `store` and `forget_expired` are called with the brain's lock held, as when a worker accepts what it has read.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from psycopg.types.json import Jsonb
from pydantic import BaseModel

from recallq.folders.slack import private_files
from recallq.wire.files import format_of
from recallq.wire.sources import Labels, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import not_found
from recallq_shared.sources import accept, retire
from recallq_shared.sources.folder_scopes import FolderScope, read_folder_scopes
from recallq_shared.sources.kept_labels import Kept, labels_for, read_kept
from recallq_shared.sources.versions import digest_of
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.changes import Change, changing
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
READER_VERSION = 3
"""Raise it when a reader gives another text for the same file. `recallq add` then sends its files again."""


class UploadOptions(BaseModel):
    """What the request said about its files, and who sent it."""

    labels: Labels
    pin: NamedScope
    trusted: bool
    may_move: bool = True
    allow_secrets: bool = False
    include_private: bool = False
    folder: str | None = None
    take_over: bool = False
    revive: bool = False
    # The rest is of one file.
    kept: Kept | None = None
    """From its earlier uploads."""
    folder_scope: FolderScope = FolderScope()
    """For a file that has had no earlier upload."""
    private: bool = False
    """A list among the files of its request marks it as private."""

    @property
    def scope(self) -> NamedScope:
        return scopes.narrow(self.pin, scopes.named(self.labels.scope), field="labels.scope")

    def labels_of(self, sources: Sequence[Source]) -> Labels:
        """What a file with these sources is stored with."""
        kept = (
            self.kept.applied_to(sources) if self.kept else Labels.model_validate({"scope": self.folder_scope.agreed})
        )
        return labels_for(self.labels, self.scope, kept)


class FileSource(NamedTuple):
    """A source, and the file that it was last read from."""

    file: str
    folder: str | None
    id: int
    key: str
    scope: NamedScope
    retired: bool
    is_document: bool


def store(
    connection: Connection, job_id: str, brain: BrainState, terms: UploadOptions, files: Mapping[str, bytes]
) -> None:
    if not connection.execute(accept.SQL["lock_brain_name"], [brain.id]).rowcount:
        raise not_found("brain")
    # Settled now, and not when the file is read: by then an erasure may have taken the scope that it should keep.
    kept = read_kept(connection, brain.id, terms.pin, files)
    owner = terms.pin | {name: value for name, value in terms.scope.items() if name == "user_id"}
    folder_scopes = read_folder_scopes(connection, brain.id, owner, files.keys() - kept.keys())
    private, rows = private_files(files, files.get), []
    labels = terms.labels.model_dump(mode="json", exclude_unset=True)  # a null clears a label
    for name, data in files.items():
        of_file = {
            "kept": kept.get(name),
            "folder_scope": folder_scopes.get(name, FolderScope()),
            "private": name in private,
        }
        own = terms.model_copy(update=of_file)
        scope = scopes.named(own.labels_of([]).scope)
        if format_of(name) not in ("JSON", "CSV"):  # their records may name their own scope
            scopes.require_of_write(brain, scope, terms.labels.for_all, "labels.scope")
        stored = own.model_dump(mode="json", exclude_defaults=True) | {"labels": labels}
        rows.append((job_id, brain.id, name, Jsonb(scope), Jsonb(stored), data, terms.labels.expires_at))
    with connection.cursor() as cursor:
        cursor.executemany(SQL["store"], rows)


def sources_of(connection: Connection, brain_id: int, files: Sequence[str]) -> list[FileSource]:
    return list(map(FileSource._make, connection.execute(SQL["sources_of"], [brain_id, list(files)])))


def retire_sources(connection: Connection, brain_id: int, sources: Iterable[FileSource]) -> set[str]:
    """Returns the names of the files that had any to retire."""
    live = {source.id: source.file for source in sources if not source.retired}
    if live:
        with changing(connection, brain_id) as change:
            retire.retire_held(change, list(live))
    return set(live.values())


def retire_files(connection: Connection, brain_id: int, pin: NamedScope, files: Sequence[str]) -> set[str]:
    """Retire the files' sources that belong to the pin. No upload that is still waiting brings them back."""
    connection.execute(SQL["supersede"], [_own(connection, pin, "named", brain_id, list(files))])
    own = (source for source in sources_of(connection, brain_id, files) if scopes.belongs_to(source.scope, pin))
    return retire_sources(connection, brain_id, own)


def erasure_mark(what: Literal["source", "user"], name: str | None) -> bytes:
    """A digest of an erased source's or user's ID. An upload that is still unread leaves out what matches it."""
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


def erase_user(change: Change, theirs: NamedScope, sources: Sequence[int]) -> None:
    """Erase the user's uploads, and those whose records name the user. `sources` are the user's."""
    connection, brain_id, user_id = change.connection, change.brain.id, str(theirs["user_id"])
    mark, pin = erasure_mark("user", user_id), {name: value for name, value in theirs.items() if name != "user_id"}
    _erase(change, _own(connection, pin, "of_user", brain_id, user_id))
    _erase(change, _own(connection, pin, "naming_user", brain_id, mark))
    forget_files_of(connection, sources)
    connection.execute(SQL["mark_erased"], [mark, _own(connection, pin, "unread", brain_id)])


def forget_files_of(connection: Connection, sources: Sequence[int]) -> None:
    connection.execute(SQL["forget_files"], [list(sources)])


def forget_expired(connection: Connection) -> None:
    """An upload that gave no source has a name all the same."""
    connection.execute(SQL["expire"])


def _erase(change: Change, uploads: list[int]) -> None:
    change.erased.files += sum(unread for (unread,) in change.connection.execute(SQL["erase"], [uploads]))


def _own(connection: Connection, pin: NamedScope, query: str, *params: object) -> list[int]:
    return [upload for upload, scope in connection.execute(SQL[query], params) if scopes.belongs_to(scope, pin)]
