"""Periodic checks that keep durable jobs moving if their messages were lost."""

from contextlib import suppress
from pkgutil import resolve_name

import redis

from recallq_shared.jobs import durable
from recallq_shared.jobs.broker import client
from recallq_shared.storage.database import named_queries, one, primary
from recallq_workers.jobs import pauses
from recallq_workers.jobs.handlers import CHORES

SQL = named_queries(__file__)
BACKLOG = "rq:backlog:ingest"


def sweep() -> None:
    pauses.refresh()
    with primary().connection() as connection:
        due = one(connection.execute(SQL["due"], [pauses.paused_lanes()]))[0]
        _show_backlog(due)
        if due:
            # A worker that claims a step sends another message if more are due.
            durable.wake(min(due, 2))
        connection.execute(SQL["forget_old_jobs"])
        for chore in CHORES:
            resolve_name(chore)(connection)


def _show_backlog(jobs: int) -> None:
    """As the length of a list, which is what KEDA reads. The queue's own list holds only a message or two."""
    with suppress(redis.RedisError), client().pipeline() as change:
        change.delete(BACKLOG)
        if jobs:
            change.rpush(BACKLOG, *[""] * jobs)
        change.execute()
