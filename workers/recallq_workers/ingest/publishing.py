"""Publishing stored versions: working out how their sources' items change, and making that change."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec
from psycopg.rows import dict_row

from recallq_shared.claims.freshness import follow_sources
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.sources.versions import Turn, Version
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import NEVER
from recallq_shared.storage.database import Connection, named_queries, one
from recallq_workers.extraction.queue import enqueue
from recallq_workers.ingest.fragments import fragments_of
from recallq_workers.ingest.indexing import StaleError, lacking_vectors, prepare, publishing, with_vectors
from recallq_workers.ingest.revisions import CurrentItem, ItemChanges, for_new_version
from recallq_workers.ingest.vectors import SMALL_ITEMS

SQL = named_queries(__file__)


@dataclass(frozen=True, slots=True)
class PendingVersion:
    """A version to publish, and how its source stood when it was read."""

    position: int
    source_id: int
    version: int
    key: str
    named: bool
    settled: int
    erasures: int
    visible: int | None
    size: int
    """Of the text to be cut: in an append, that of the new messages."""
    lacks_vectors: bool


def publish(connection: Connection, brain_id: int, dues: list[PendingVersion], *, is_small: bool) -> bool:
    """Whether the vectors went in with the words, as a few do if the model is local."""
    brain = read_brain_state(connection, brain_id)
    ids, numbers = [due.source_id for due in dues], [due.version for due in dues]
    versions = read_versions(connection, dues)
    revisions = [_revise(connection, due, versions[due.source_id]) for due in dues]
    prepared = prepare(brain, [item for revision in revisions for item in revision.added])
    if len(prepared.texts) <= SMALL_ITEMS and not model_in_use(brain.space.model).paid:
        # A model that cannot be used fails again when the vectors follow, and by then the words are in.
        with suppress(ProblemError):
            prepared = with_vectors(prepared, lacking_vectors(connection, brain.space, prepared.texts))
    with publishing(connection, prepared) as change:
        lock_unchanged(connection, dues)
        change.close([item for revision in revisions for item in revision.closed])
        change.add(prepared.entries)
        # A version that changes no fragment still changes the version that they cite.
        for version in versions.values():
            change.affect(version.scope)
        if not is_small:
            connection.execute(SQL["adopt_drafts"], {"ids": ids, "space": brain.space.id, "brain": brain_id})
        connection.execute(SQL["settle"], {"ids": ids, "numbers": numbers, "epoch": change.epoch})
        for due, revision in zip(dues, revisions, strict=True):
            if revision.shifts:
                connection.execute(SQL["shift"], [revision.shifts, due.source_id, due.version])
        enqueue(connection, brain_id, {d.source_id: d.visible for d in dues if versions[d.source_id].text is None})
        follow_sources(change, [due.source_id for due in dues if not _appends(due, versions[due.source_id])])
    return prepared.vectors is not None


def read_versions(connection: Connection, dues: list[PendingVersion]) -> dict[int, Version]:
    """By source."""
    wanted = [[due.source_id for due in dues], [due.version for due in dues]]
    with connection.cursor(row_factory=dict_row) as cursor:
        versions = {row["source_id"]: msgspec.convert(row, Version) for row in cursor.execute(SQL["versions"], wanted)}
    if len(versions) < len(dues):
        raise StaleError
    return versions


def lock_unchanged(connection: Connection, dues: list[PendingVersion]) -> None:
    """An erasure, a retirement or a later version may have come first."""
    locked = connection.execute(SQL["lock"], [[due.source_id for due in dues]])
    if set(locked) != {(due.source_id, due.settled, due.erasures) for due in dues}:
        raise StaleError


def read_turns(connection: Connection, version: Version, *, after: int = 0) -> list[Turn]:
    """Those that came after this version."""
    if version.text is not None:
        return []
    params = {"source": version.source_id, "base": version.base, "after": after, "count": version.messages}
    return [Turn(*row) for row in connection.execute(SQL["turns"], params)]


def current_items(connection: Connection, due: PendingVersion) -> list[CurrentItem]:
    asked = {"source": due.source_id, "visible": due.visible, "never": NEVER}
    return [CurrentItem(*row) for row in connection.execute(SQL["current"], asked)]


def _appends(due: PendingVersion, version: Version) -> bool:
    return due.visible is not None and due.visible >= version.base


def _revise(connection: Connection, due: PendingVersion, version: Version) -> ItemChanges:
    if _appends(due, version):
        first = one(connection.execute(SQL["next_position"], [due.source_id, NEVER]))[0]
        turns = read_turns(connection, version, after=due.visible or 0)
        return ItemChanges(fragments_of(due.key, version, turns, named=due.named, first=first))
    fragments = fragments_of(due.key, version, read_turns(connection, version), named=due.named)
    return for_new_version(version, fragments, current_items(connection, due) if due.visible else [])
