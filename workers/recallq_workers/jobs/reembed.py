"""Changing a brain's model: fill a new space while the old one serves, swap them, and drop the old one later."""

import msgspec

from recallq_shared.jobs import durable, lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage.brains import Space, read_brain_state
from recallq_shared.storage.changes import NEVER, NewItem, changing, lock_brain
from recallq_shared.storage.database import dict_rows, named_queries, primary
from recallq_shared.storage.spaces import discard, next_space
from recallq_workers.embedding import batches
from recallq_workers.ingest.describe import embedded_text
from recallq_workers.ingest.indexing import (
    ITEM_COLUMNS,
    await_vectors,
    lacking_vectors,
    passage_of,
    store_vectors,
    wants_index,
)
from recallq_workers.jobs.vector_index import build_index, index_name

SQL = named_queries(__file__)
PATIENCE = 10
LAST_ITEMS = 32
"""When new writes have put off the swap that many times, this many items may get their vectors just after it."""
DROP_VECTORS = 5000


def reembed(step: Step) -> More | Finished:
    """`step.done` is the last item that has been tried. The payload lists those that the service refused."""
    with primary().connection() as connection:
        brain, space = read_brain_state(connection, step.brain_id), next_space(connection, step.brain_id)
    if space is None or space.id != step.payload["space"]:
        return Finished()
    done, refused = step.done, step.payload.get("refused", [])
    if wants_index(space, done) and brain.last_item - done <= LAST_ITEMS:
        lanes.require(step, lanes.UPKEEP)
        build_index(step)
        return More(done, brain.last_item, after_seconds=1)
    lanes.require(step, lanes.embedding(space.model, bulk=True))
    done = min(done + batches.texts_a_step(space, step.waits), brain.last_item)
    refused = refused + _fill(step, space, done)
    misses = step.payload.get("misses", 0)
    if done == brain.last_item and not wants_index(space, done):
        if _swap(brain.id, space, done, refused, behind=LAST_ITEMS if misses >= PATIENCE else 0):
            return Finished()
        misses += 1
    return More(done, max(brain.last_item, 1), step.payload | {"refused": refused, "misses": misses})


def _fill(step: Step, space: Space, last: int) -> list[int]:
    """Embed the items after `step.done`, up to the last. Returns those that were refused."""
    query = SQL["items"].format(columns=ITEM_COLUMNS)
    params = [step.brain_id, step.done, last, NEVER]
    with primary().connection() as connection:
        rows = dict_rows(connection, query, params)
        texts = {row["digest"]: embedded_text(passage_of(msgspec.convert(row, NewItem))) for row in rows}
        texts = {digest: texts[digest] for digest in lacking_vectors(connection, space, texts)}
    refused: list[int] = []
    for batch in batches.embed(space, texts, step.waits):
        refused += [row["id"] for row in rows if row["digest"] in batch.refused]
        with primary().connection() as connection, connection.transaction():
            # Take the lock before storing: a purge that ran meanwhile would not come back to delete these vectors.
            lock_brain(connection, step.brain_id)
            unerased = {digest for (digest,) in connection.execute(SQL["standing"], params)}
            if (coming := next_space(connection, step.brain_id)) and coming.id == space.id:
                store_vectors(connection, space, {d: batch.vectors[d] for d in unerased & batch.vectors.keys()})
    return refused


def _swap(brain_id: int, space: Space, done: int, refused: list[int], *, behind: int) -> bool:
    """Unless more items than `behind` have been written since the last that is done."""
    with primary().connection() as connection, connection.transaction():
        brain = lock_brain(connection, brain_id)
        if next_space(connection, brain_id) != space or brain.last_item - done > behind:
            return False
        with changing(connection, brain_id):
            connection.execute(SQL["serve"], {"space": space.id, "brain": brain_id})
            if await_vectors(connection, brain_id, space, [*refused, *range(done + 1, brain.last_item + 1)]):
                durable.create(connection, brain_id, "embed")
            discard(connection, brain_id, brain.space)
    return True


def drop_space(step: Step) -> More | Finished:
    space_id = int(step.payload["space"])
    with primary().connection() as connection:
        connection.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index_name(space_id)}")
        if connection.execute(SQL["delete_some"], {"space": space_id, "limit": DROP_VECTORS}).rowcount:
            return More(0, 1)
        connection.execute(SQL["drop"], [space_id])
    return Finished()
