"""Periodic checks that keep durable jobs moving if their messages were lost, and the chores that go with them."""

from contextlib import suppress
from pkgutil import resolve_name

import redis

from recallq_shared.jobs import durable
from recallq_shared.jobs.broker import Script
from recallq_shared.storage.database import Connection, dict_rows, named_queries
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from recallq_workers.jobs import pauses
from recallq_workers.jobs.handlers import CHORES

SQL = named_queries(__file__)
BACKLOG = "rq:backlog:ingest"
"""Autoscalers are configured with this name, so it has no protocol number."""
_show_backlog = Script(__file__, "backlog")


def sweep() -> None:
    pauses.refresh()
    asked = {"paused": pauses.paused_lanes(), "analyser": ANALYSER_VERSION, "cutter": CUTTER_VERSION}
    with durable.pool().connection() as connection:
        [found] = dict_rows(connection, SQL["survey"], asked)
        with suppress(redis.RedisError):
            _show_backlog(BACKLOG, found["due"])
        if found["due"]:
            # A worker that claims a step sends another message if more are due.
            durable.wake(min(found["due"], 2))
        for name, chore in CHORES.items():
            if found[name]:
                resolve_name(chore)(connection)


def forget_old_jobs(connection: Connection) -> None:
    connection.execute(SQL["forget_old_jobs"])
