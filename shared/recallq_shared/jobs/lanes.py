"""Lanes keep slow work away from the threads that quick work needs.

Each durable job is in one lane at a time, and a worker has a few threads for each lane. A job starts in the quick one.
A step that finds slow work before it moves the job to the lane for that work, before doing any of it.
"""

from recallq_shared.jobs.durable import PLANNED_ONCE, Step
from recallq_shared.settings import settings
from recallq_shared.storage.database import Pool, open_pool, primary

QUICK = ""
"""Small writes and purges, on the worker's own task threads."""
BULK = "bulk"
"""Reading, cutting and indexing large writes."""
PURGE = "purge"
"""Purges of whole brains."""
UPKEEP = "upkeep"
"""Imports, rebuilds, upgrades and index builds, some of whose steps take minutes."""


class OtherLaneError(Exception):
    """The step belongs in another lane, where it is taken again."""

    def __init__(self, lane: str) -> None:
        self.lane = lane


def require(step: Step, lane: str) -> None:
    if step.lane != lane:
        raise OtherLaneError(lane)


def pool_for(step: Step) -> Pool:
    """A quick step gives its thread back if its brain stays locked, as by an import or a very large source."""
    if step.lane != QUICK:
        return primary()
    return open_pool(settings().database_url, "quick", 16, PLANNED_ONCE | {"lock_timeout": "500ms"})


def embedding(model: str, *, bulk: bool) -> str:
    """Each model has two lanes, so that a small write passes a bulk load, and a model that hangs holds up no other."""
    return f"embed-bulk:{model}" if bulk else f"embed:{model}"


def model_of(lane: str) -> str | None:
    return lane.partition(":")[2] or None
