"""The ingest job: publishing the versions that a write stored, a few at a time."""

from dataclasses import dataclass

import msgspec
from psycopg.rows import dict_row

from recallq_shared.claims.freshness import follow_sources
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.sources.versions import Turn, Version
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import NEVER, NewItem
from recallq_shared.storage.database import Connection, named_queries, one, primary
from recallq_workers.ingest import drafts
from recallq_workers.ingest.fragments import fragments_of
from recallq_workers.ingest.indexing import StaleError, prepare, publishing

SQL = named_queries(__file__)
STEP_BYTES = 256 * 1024
STEP_SOURCES = 500
"""A step takes a few seconds. A larger source is taken by itself."""


@dataclass(frozen=True, slots=True)
class Due:
    position: int
    source_id: int
    version: int
    key: str
    named: bool
    settled: int
    erasures: int
    visible: int | None
    size: int


@dataclass(frozen=True, slots=True)
class Revision:
    """How a source's items change."""

    added: list[NewItem]
    closed: list[int]


def publish_sources(step: Step) -> More | Finished:
    with primary().connection() as connection:
        # After a failure, one source at a time: those before the one at fault still go in.
        limit = STEP_SOURCES if step.attempts == 1 else 1
        waiting = [Due(*row) for row in connection.execute(SQL["due"], [step.job_id, step.done, limit + 1])]
        taken = _first_few(waiting[:limit])
        try:
            dues = list({due.source_id: due for due in taken}.values())
            if dues and not _publish(connection, step.brain_id, dues):
                return More(step.done, step.total)
        except StaleError:
            return More(step.done, step.total)
    return More(waiting[len(taken)].position, step.total) if len(taken) < len(waiting) else Finished()


def _first_few(waiting: list[Due]) -> list[Due]:
    size = 0
    for count, due in enumerate(waiting):
        size += due.size
        if count and size > STEP_BYTES:
            return waiting[:count]
    return waiting


def _publish(connection: Connection, brain_id: int, dues: list[Due]) -> bool:
    """False if a large source needs another step."""
    brain = read_brain_state(connection, brain_id)
    ids, numbers = [due.source_id for due in dues], [due.version for due in dues]
    with connection.cursor(row_factory=dict_row) as cursor:
        versions = {
            row["source_id"]: msgspec.convert(row, Version) for row in cursor.execute(SQL["versions"], [ids, numbers])
        }
    if len(versions) < len(dues):
        raise StaleError
    revisions = [_revise(connection, due, versions[due.source_id]) for due in dues]
    items, first = [item for revision in revisions for item in revision.added], dues[0]
    # By what is new, so that an append to a long conversation is a small write.
    is_large = sum(len(item.text.encode()) for item in items) > STEP_BYTES
    if is_large and drafts.embed_ahead(connection, brain.space, first.source_id, first.erasures, items):
        return False
    drafted = drafts.read(connection, brain.space, first.source_id) if is_large else None
    prepared = prepare(connection, brain, items, drafted)
    with publishing(connection, prepared) as change:
        # An erasure, a retirement or a later version may have come first.
        if set(connection.execute(SQL["lock"], [ids])) != {(due.source_id, due.settled, due.erasures) for due in dues}:
            raise StaleError
        change.close([item for revision in revisions for item in revision.closed])
        change.add(prepared.entries)
        drafts.drop(connection, ids)
        connection.execute(SQL["settle"], {"ids": ids, "numbers": numbers, "epoch": change.epoch})
        follow_sources(change, [due.source_id for due in dues if not _appends(due, versions[due.source_id])])
    return True


def _appends(due: Due, version: Version) -> bool:
    return due.visible is not None and due.visible >= version.base


def _revise(connection: Connection, due: Due, version: Version) -> Revision:
    if _appends(due, version):
        first = one(connection.execute(SQL["next_position"], [due.source_id, NEVER]))[0]
        turns = _turns(connection, version, after=due.visible or 0)
        return Revision(fragments_of(due.key, version, turns, named=due.named, first=first), [])
    turns = _turns(connection, version, after=0) if version.text is None else []
    fragments = fragments_of(due.key, version, turns, named=due.named)
    current: dict[bytes | None, int] = (
        dict(connection.execute(SQL["current"], [due.source_id, NEVER])) if due.visible else {}
    )
    added = [item for item in fragments if current.pop(item.signature, None) is None]
    return Revision(added, list(current.values()))


def _turns(connection: Connection, version: Version, *, after: int) -> list[Turn]:
    params = {"source": version.source_id, "base": version.base, "after": after, "count": version.messages}
    return [Turn(*row) for row in connection.execute(SQL["turns"], params)]
