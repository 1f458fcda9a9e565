"""The purge job, which deletes what erasures have hidden, and the chores that keep erasure going.

A step works from the tombstones alone, so a purge that is interrupted goes on from wherever it was.
"""

from collections import defaultdict
from contextlib import suppress

from recallq_shared.erasure.erase import erase_expired
from recallq_shared.jobs import lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.jobs.runs import upkeep
from recallq_shared.problems import ProblemError
from recallq_shared.storage import postings
from recallq_shared.storage.changes import Change, changing, terms_of
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers.jobs.vector_index import index_name

SQL = named_queries(__file__)
STEP_ITEMS = 1000
STEP_SOURCES = 200
STEP_ROWS = 10_000
"""A step holds the brain's lock for about a second at most."""

_BULKY_TABLES = ("postings", "descriptions", "items", "claims", "epochs", "expiries", "scope_changes", "sources")


def purge(step: Step) -> More | Finished:
    with lanes.pool_for(step).connection() as connection:
        brain = connection.execute(SQL["brain"], [step.brain_id]).fetchone()
        if brain is None:
            return Finished()
        stands, erased_epoch = brain
        if not stands:
            lanes.require(step, lanes.PURGE)
        if not (stands or step.done):
            upkeep.forget_all(step.brain_id, erased_epoch)
        if (_purge_some if stands else _purge_brain)(connection, step):
            return More(step.done + 1, step.done + 2)
        # A claim job's payload holds its text. Empty those of ended jobs, and wait for earlier ones to end.
        connection.execute(SQL["forget_claims"], [step.brain_id])
        waits = connection.execute(SQL["earlier_claims"], [step.brain_id, step.job_id]).rowcount
        if waits or (stands and not _forget_recalls(connection, step)):
            return More(step.done + 1, step.done + 2, after_seconds=0.5)
    return Finished()


def keep_erasing(connection: Connection) -> None:
    """Erase the sources that have expired, and take up any purge that an outage made give up."""
    connection.execute(SQL["revive"])
    for (brain_id,) in connection.execute(SQL["expiring"]).fetchall():
        # The brain itself may have been erased since.
        with suppress(ProblemError):
            erase_expired(connection, brain_id)


def _forget_recalls(connection: Connection, step: Step) -> bool:
    """False while a recall from before the erasure is still running."""
    epoch = step.payload["epoch"]
    touched = connection.execute(SQL["touched"], [step.brain_id, epoch], binary=True).fetchone()
    if not upkeep.forget(step.brain_id, epoch, touched[0] if touched else [], step.payload.get("user")):
        return False
    connection.execute(SQL["forget_user"], [step.job_id])
    return True


def _purge_some(connection: Connection, step: Step) -> bool:
    """Whether there may be more."""
    limits = {"brain": step.brain_id, "items": STEP_ITEMS, "sources": STEP_SOURCES}
    sources = [source for (source,) in connection.execute(SQL["erased_sources"], limits)]
    items = [item for (item,) in connection.execute(SQL["erased_items"], limits | {"ids": sources})]
    if items:
        with changing(connection, step.brain_id) as change:
            _delete_items(change, items)
    if len(items) < STEP_ITEMS:
        connection.execute(SQL["delete_sources"], [sources])
    return len(items) == STEP_ITEMS or len(sources) == STEP_SOURCES


def _delete_items(change: Change, ids: list[int]) -> None:
    connection, brain = change.connection, change.brain.id
    named = {"brain": brain, "ids": ids}
    generations: defaultdict[int, list[tuple[int, postings.Terms]]] = defaultdict(list)
    for generation, item, body in connection.execute(SQL["delete_descriptions"], named, binary=True):
        generations[generation].append((item, terms_of(body)))
    for generation, described in generations.items():
        postings.remove(connection, brain, generation, described)
    digests = list({digest for (digest,) in connection.execute(SQL["delete_items"], named)})
    connection.execute(SQL["delete_vectors"], {"brain": brain, "digests": digests})
    connection.execute(SQL["delete_citations"], named)
    change.touch(ids)


def _purge_brain(connection: Connection, step: Step) -> bool:
    """Whether there may be more."""
    named = {"brain": step.brain_id, "job": step.job_id}
    spaces = [space for (space,) in connection.execute(SQL["spaces"], named)]
    for space in spaces:
        connection.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index_name(space)}")
    sweeps = [("vectors", "space_id", spaces), *((table, "brain_id", [step.brain_id]) for table in _BULKY_TABLES)]
    room = STEP_ROWS
    for table, owner, owners in sweeps:
        room -= connection.execute(SQL["delete_some"].format(table=table, owner=owner), [owners, room]).rowcount
        if not room:
            return True
    connection.execute(SQL["delete_brain"], named)
    return False
