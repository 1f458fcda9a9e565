"""A brain's embedding spaces: one serves, at most one is being filled, and those replaced wait to be dropped.

Changes are made with the brain's lock held.
"""

from recallq_shared.jobs import durable
from recallq_shared.models import Model, is_usable, model_named
from recallq_shared.storage.brains import BrainState, Space
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)
KEPT_SECONDS = 120
"""How long a replaced space is kept: longer than the deadline of any recall that may still be reading it."""


def next_space(connection: Connection, brain_id: int) -> Space | None:
    row = connection.execute(SQL["next"], [brain_id]).fetchone()
    return Space(*row) if row else None


def choose_model(connection: Connection, brain: BrainState, name: str) -> None:
    """Start changing to a model, in place of any change under way.

    Choosing the same one again resumes a failed change.
    """
    model, coming = model_named(name), next_space(connection, brain.id)
    if coming and not _is_of(coming, model):
        discard(connection, brain.id, coming)
        coming = None
    if _is_of(brain.space, model):
        return
    space_id = (
        coming.id if coming else one(connection.execute(SQL["create"], [brain.id, model.name, model.dimension]))[0]
    )
    if not connection.execute(SQL["being_filled"], [brain.id, space_id]).rowcount:
        durable.create(connection, brain.id, "reembed", {"space": space_id}, total=max(brain.last_item, 1))


def _is_of(space: Space, model: Model) -> bool:
    return is_usable(model, space.needs_entry) and (space.model, space.dimension) == (model.name, model.dimension)


def discard(connection: Connection, brain_id: int, space: Space) -> None:
    connection.execute(SQL["replace"], [space.id])
    job_id = durable.create(connection, brain_id, "drop_space", {"space": space.id})
    connection.execute(SQL["drop_later"], [KEPT_SECONDS, job_id])
