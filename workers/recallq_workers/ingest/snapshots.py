"""The snapshot job: giving a snapshot's files their items, a few at a time, then their vectors, then its graph.

No recall selects a snapshot before the last step, so it appears whole.
"""

from contextlib import suppress

from recallq_shared.claims.freshness import follow_repository
from recallq_shared.code.accept import unpacked
from recallq_shared.code.catalog import Catalog
from recallq_shared.code.erase import ERASED
from recallq_shared.jobs import lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import changing
from recallq_shared.storage.database import Connection, named_queries, primary
from recallq_workers.ingest.code_graph import swapping_graph
from recallq_workers.ingest.code_items import SnapshotLabels, items_of
from recallq_workers.ingest.indexing import StaleError, prepare, publishing
from recallq_workers.ingest.vectors import Owner, embed_some

SQL = named_queries(__file__)
STEP_BYTES = 128 * 1024


def publish_snapshot(step: Step) -> More | Finished:
    snapshot_id: int = step.payload["snapshot"]
    with primary().connection() as connection:
        # Check this first: once no earlier job is left, none can change which snapshot is the newest.
        must_wait = connection.execute(SQL["earlier"], {"job": step.job_id, "snapshot": snapshot_id}).rowcount
        if (row := connection.execute(SQL["snapshot"], [snapshot_id]).fetchone()) is None:
            raise ERASED
        indexed, files, published, is_newest, *origin = row
        if indexed < files:
            with suppress(StaleError):
                indexed = _index(connection, step.brain_id, SnapshotLabels(*origin), indexed)
            return More(indexed, files)
    if unfinished := embed_some(step, Owner("snapshot", snapshot_id)):
        return More(indexed, files, after_seconds=unfinished.after_seconds)
    if must_wait:
        return More(indexed, files, after_seconds=0.5)
    if step.lane != lanes.BULK:
        return More(indexed, files, lane=lanes.BULK)
    with primary().connection() as connection:
        connection.execute(SQL["warn_of_refusals"], {"job": step.job_id, "snapshot": snapshot_id})
        if not is_newest:
            brain = step.brain_id
            with changing(connection, brain) if published else swapping_graph(connection, brain, snapshot_id) as change:
                connection.execute(SQL["publish"], {"snapshot": snapshot_id, "brain": brain, "epoch": change.epoch})
                follow_repository(change, SnapshotLabels(*origin).repository)
        if (listed := Catalog(connection, step.brain_id, {}).by_id(snapshot_id)) is None:
            raise ERASED
    return Finished(listed.snapshot.model_dump(mode="json"))


def _index(connection: Connection, brain_id: int, origin: SnapshotLabels, first: int) -> int:
    asked = {"snapshot": origin.id, "first": first, "bytes": STEP_BYTES}
    files = [unpacked(body) for (body,) in connection.execute(SQL["next_files"], asked, binary=True)]
    items = [item for file in files for item in items_of(file, origin)]
    prepared = prepare(read_brain_state(connection, brain_id), items)
    with publishing(connection, prepared) as change:
        # Another job for the same snapshot, or an erasure, may have come first.
        if not connection.execute(SQL["advance"], [len(files), origin.id, first]).rowcount:
            raise StaleError
        change.add(prepared.entries)
    return first + len(files)
