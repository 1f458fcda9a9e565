"""Bringing brains up to the present analyser and cutter, while they serve.

A new analyser takes an ordinary rebuild. A new cutter takes the `recut` job, which replaces the fragments that would
now be cut otherwise, a few sources at a time. Versions, claims and the vectors of unchanged text are not touched.
"""

import msgspec

from recallq_shared.claims.freshness import follow_sources
from recallq_shared.code.generations import GraphWork
from recallq_shared.jobs import durable, lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import Connection, named_queries, one, primary
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from recallq_workers.ingest import revisions
from recallq_workers.ingest.fragments import fragments_of
from recallq_workers.ingest.indexing import StaleError, prepare, publishing
from recallq_workers.ingest.publishing import PendingVersion, current_items, lock_unchanged, read_contents
from recallq_workers.ingest.sources import STEP_SOURCES, first_few
from recallq_workers.ingest.vectors import embed_brain

SQL = named_queries(__file__)
BRAINS_AT_ONCE = 20
_VERSIONS = {"analyser": ANALYSER_VERSION, "cutter": CUTTER_VERSION}


def start_upgrades(connection: Connection) -> None:
    outdated = _VERSIONS | {"limit": BRAINS_AT_ONCE}
    if not connection.execute(SQL["outdated"], outdated).rowcount:
        return
    with connection.transaction():
        if not one(connection.execute(SQL["may_start"], outdated))[0]:
            return
        for brain_id, needs_rebuild, snapshots in connection.execute(SQL["outdated"], outdated).fetchall():
            if needs_rebuild:
                work = msgspec.to_builtins(GraphWork(snapshots=tuple(snapshots)))
                durable.create(connection, brain_id, "rebuild", work, total=len(snapshots) + 1)
            else:
                durable.create(connection, brain_id, "recut")
    durable.wake()


def recut(step: Step) -> More | Finished:
    """The payload's `after` is the ID of the last source that is done.

    New fragments get their vectors before more are cut, so an outage of the model leaves only a few without.
    """
    if step.payload.get("embeds", True) and isinstance(outcome := embed_brain(step), More):
        return More(step.done, step.total, after_seconds=outcome.after_seconds)
    if step.lane != lanes.UPKEEP:
        return More(step.done, step.total, step.payload | {"embeds": False}, lane=lanes.UPKEEP)
    with primary().connection() as connection:
        asked = {"brain": step.brain_id, "after": step.payload.get("after", 0), "limit": STEP_SOURCES}
        total = step.total if "after" in step.payload else max(one(connection.execute(SQL["count"], asked))[0], 1)
        dues = first_few([PendingVersion(*row) for row in connection.execute(SQL["sources"], asked)])
        if not dues:
            connection.execute(SQL["done"], asked | _VERSIONS)
            return Finished()
        try:
            embeds = _recut(connection, step.brain_id, dues)
        except StaleError:
            return More(step.done, step.total)
    return More(min(step.done + len(dues), total), total, {"after": dues[-1].source_id, "embeds": embeds})


def _recut(connection: Connection, brain_id: int, dues: list[PendingVersion]) -> bool:
    """Whether any fragment changed."""
    brain = read_brain_state(connection, brain_id)
    changed: dict[PendingVersion, revisions.ItemChanges] = {}
    for due, content in read_contents(connection, dues, whole=True).items():
        fragments = fragments_of(due.key, content.version, content.turns, named=due.named)
        revision = revisions.for_new_cutter(content.version, fragments, current_items(connection, due))
        if revision.added or revision.closed:
            changed[due] = revision
    if not changed:
        return False
    prepared = prepare(brain, [item for revision in changed.values() for item in revision.added])
    sources = [due.source_id for due in changed]
    closed = [item for revision in changed.values() for item in revision.closed]
    with publishing(connection, prepared) as change:
        lock_unchanged(connection, list(changed))
        change.close(closed)
        change.add(prepared.entries)
        connection.execute(SQL["mark"], {"brain": brain_id, "closed": closed, "sources": sources})
        follow_sources(change, sources)
    return True
