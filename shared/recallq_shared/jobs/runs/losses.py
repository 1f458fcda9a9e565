"""Noticing that Redis has lost its data, and keeping the record of that in PostgreSQL.

Every second the time is written to Redis, and then to PostgreSQL. So if Redis has an earlier time than PostgreSQL, or
none, it has lost writes: by a restart, a flush, an old snapshot, or a failover to a replica that lagged.
"""

from recallq_shared.jobs.broker import Script, client
from recallq_shared.jobs.runs import survey
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)
SEEN = "rq:seen"
"""It has no protocol number, or an upgrade would look like a loss."""
_losses = Script(__file__, "observe", "losses")


def watch(connection: Connection) -> None:
    """Several workers may do this at once. Each reads PostgreSQL before Redis, and writes Redis before PostgreSQL."""
    seen_at, unfinished, newest_loss, reported = one(connection.execute(SQL["seen"]))
    if seen_at and int(client().get(SEEN) or 0) < seen_at:
        connection.execute(SQL["record_loss"], [seen_at, unfinished])
    unfinished = survey.unfinished_recalls()
    connection.execute(SQL["note_seen"], [int(_losses("mark", SEEN)), unfinished])
    if newest_loss and (count := _losses("count", newest_loss)) > reported:
        connection.execute(SQL["note_reported"], [count, newest_loss])


async def count_lost(job_id: str) -> None:
    """Counts a job that is answered with `job_lost` as a failure, once however often it is read."""
    await _losses.run("report", job_id)
