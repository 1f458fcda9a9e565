"""Periodic checks that keep durable jobs moving if their messages were lost."""

from pkgutil import resolve_name

from recallq_shared.jobs import durable
from recallq_shared.storage.database import named_queries, one, primary
from recallq_workers.jobs import pauses
from recallq_workers.jobs.handlers import CHORES

SQL = named_queries(__file__)


def sweep() -> None:
    pauses.refresh()
    with primary().connection() as connection:
        if due := one(connection.execute(SQL["due"]))[0]:
            durable.wake(due)
        connection.execute(SQL["forget_old_jobs"])
        for chore in CHORES:
            resolve_name(chore)(connection)
