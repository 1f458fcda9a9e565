"""Telling whether the database is still on the timeline on which something was read.

After a failover to a replica that was behind, or a restore, the database gives out epoch numbers and item IDs
again, for other text. So whatever is kept outside it (a plan, a result, a continuation, a worker's mirror) carries
the stamp of its epoch: the microsecond at which that was written. If the database has that epoch with that stamp,
it also has all that came before. PostgreSQL's own timeline ID would not do: a copied data folder keeps it.
"""

from datetime import datetime

from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import Connection, async_primary, id_array, named_queries

SQL = named_queries(__file__)


def rewound() -> ProblemError:
    detail = "The database went back in time after this recall was submitted, as after a failover. Ask again."
    return ProblemError(503, "job_lost", detail)


def read_stamps(connection: Connection, brain_id: int, epochs: list[int]) -> dict[int, datetime]:
    """The stamp of each of these epochs that the database has."""
    return dict(connection.execute(SQL["stamps"], [brain_id, id_array(epochs)], prepare=True))


async def is_on_timeline(brain_id: int, epoch: int, stamp: datetime | None) -> bool:
    return (epoch, stamp) in await async_primary().rows(SQL["stamps"], [brain_id, id_array([epoch])], prepare=True)
