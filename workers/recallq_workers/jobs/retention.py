"""The prune job, which deletes the old versions that a brain's `retention` does not keep."""

from datetime import timedelta

from recallq_shared.erasure.tombstones import queue_purge
from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage.changes import changing
from recallq_shared.storage.database import Connection, named_queries, primary

SQL = named_queries(__file__)
STEP_SOURCES = 2000
STEP_VERSIONS = 200
EVERY = timedelta(minutes=5)
GRACE = timedelta(minutes=2)
"""A version outlasts the longest recall that was submitted while it was current."""


def start_pruning(connection: Connection) -> None:
    with connection.transaction():
        for (brain_id,) in connection.execute(SQL["due"], [EVERY]).fetchall():
            if not connection.execute(SQL["unfinished"], [brain_id]).rowcount:
                durable.create(connection, brain_id, "prune")


def prune(step: Step) -> More | Finished:
    """The payload's `after` is the ID of the last source that is done."""
    with primary().connection() as connection:
        page = {"brain": step.brain_id, "after": step.payload.get("after", 0), "limit": STEP_SOURCES}
        sources = [source for (source,) in connection.execute(SQL["sources"], page)]
        if not sources:
            return Finished()
        asked = {"brain": step.brain_id, "sources": sources, "grace": GRACE, "limit": STEP_VERSIONS}
        if not connection.execute(SQL["unwanted"], asked).rowcount:
            return More(0, 1, {"after": sources[-1]})
        with changing(connection, step.brain_id) as change:
            # Asked again under the lock, since a claim may have cited one meanwhile.
            unwanted = connection.execute(SQL["unwanted"], asked).fetchall()
            pruned = asked | {"sources": [source for source, _ in unwanted], "versions": [v for _, v in unwanted]}
            for query in ("delete_versions", "delete_messages"):
                connection.execute(SQL[query], pruned)
            change.touch(item for (item,) in connection.execute(SQL["tombstone_items"], pruned))
            # As an erasure, so that stored results go too. A later erasure of the source could not find these items.
            queue_purge(change, on_request=False)
    return More(0, 1)
