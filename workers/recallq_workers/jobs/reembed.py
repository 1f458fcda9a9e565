"""Changing a brain's model: fill a new space while the old one serves, swap them, and drop the old one later."""

import msgspec
from psycopg.rows import dict_row

from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.settings import settings
from recallq_shared.storage.brains import BrainState, Space, read_brain_state
from recallq_shared.storage.changes import NEVER, NewItem, changing, lock_brain
from recallq_shared.storage.database import Connection, named_queries, primary
from recallq_shared.storage.spaces import discard, next_space
from recallq_workers.ingest.indexing import MAX_INDEXED_DIMENSION, embed_missing, entry_of, store_vectors
from recallq_workers.jobs.vector_index import build_index, index_name

SQL = named_queries(__file__)
STEP_ITEMS = 128
LAST_ITEMS = 32
"""So few are embedded with the brain locked, or a steady writer could put the swap off for ever."""
DROP_VECTORS = 5000


def reembed(step: Step) -> More | Finished:
    """`step.done` is the last item that has its new vector."""
    with primary().connection() as connection:
        brain, space = read_brain_state(connection, step.brain_id), next_space(connection, step.brain_id)
        if space is None or space.id != step.payload["space"]:
            return Finished()
        done = min(step.done + STEP_ITEMS, brain.last_item)
        _fill(connection, brain, space, step.done, done)
        if done < brain.last_item:
            return More(done, brain.last_item)
        if not space.indexed and done >= settings().vector_index_from and space.dimension <= MAX_INDEXED_DIMENSION:
            build_index(step)
            return More(done, brain.last_item, after_seconds=1)
        with connection.transaction():
            brain = lock_brain(connection, step.brain_id)
            if next_space(connection, brain.id) != space or brain.last_item - done > LAST_ITEMS:
                return More(done, max(brain.last_item, 1))
            _fill(connection, brain, space, done, brain.last_item)
            with changing(connection, brain.id):
                connection.execute(SQL["serve"], [space.id, brain.id])
                discard(connection, brain.id, brain.space)
    return Finished()


def _fill(connection: Connection, brain: BrainState, space: Space, after: int, last: int) -> None:
    query, params = SQL["items"].format(columns=", ".join(NewItem.__struct_fields__)), [brain.id, after, last, NEVER]
    with connection.cursor(row_factory=dict_row) as cursor:
        rows = cursor.execute(query, params).fetchall()
    texts = {row["digest"]: entry_of(msgspec.convert(row, NewItem), brain.language)[1] for row in rows}
    if vectors := embed_missing(connection, space, texts):
        with connection.transaction():
            # A purge that ran meanwhile would never come back for these.
            lock_brain(connection, brain.id)
            standing = {digest for (digest,) in connection.execute(SQL["standing"], params)}
            if (coming := next_space(connection, brain.id)) and coming.id == space.id:
                store_vectors(connection, space, {digest: vectors[digest] for digest in standing & vectors.keys()})


def drop_space(step: Step) -> More | Finished:
    space_id = int(step.payload["space"])
    with primary().connection() as connection:
        connection.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index_name(space_id)}")
        if connection.execute(SQL["delete_some"], {"space": space_id, "limit": DROP_VECTORS}).rowcount:
            return More(0, 1)
        connection.execute(SQL["drop"], [space_id])
    return Finished()
