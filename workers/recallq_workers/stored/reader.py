"""A stage's way to the database: through a read slot, on its queue's own pool, within its deadline."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psycopg

from recallq_shared.database import Connection, Pool, open_pool
from recallq_shared.queues import CHANNEL_QUEUES
from recallq_shared.runs.leases import Lease, LeaseLostError, OverrunError
from recallq_shared.settings import settings
from recallq_shared.slots import LEASE_SECONDS, Slot

USUAL_SECONDS = LEASE_SECONDS - 2
"""The sessions' statement timeout. A slot is renewed every second, so its lease always has this much left."""
POOL_SIZE = 64
"""Slots bound what is really used, and idle connections are closed."""
REPLICA_WAIT_SECONDS = 0.5

_SESSION = {
    "statement_timeout": f"{USUAL_SECONDS:.0f}s",
    "default_transaction_read_only": "on",
    "plan_cache_mode": "force_generic_plan",
    "hnsw.ef_search": "100",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.max_scan_tuples": "100000",
}


class Reader:
    def __init__(self, connection: Connection, lease: Lease, slot: Slot | None) -> None:
        self._connection, self._lease, self._slot = connection, lease, slot

    def rows(self, query: str, params: Mapping[str, Any], *, tailored: bool = False) -> list[Any]:
        """Run a statement that cannot outlast the stage's time or its slot's lease.

        A `tailored` one is planned for its values each time; any other is planned once.
        """
        if self._lease.seconds_left() > USUAL_SECONDS:
            with suppress(psycopg.errors.QueryCanceled):
                return self._run(query, params, tailored=tailored)
        seconds = self._lease.seconds_left()
        if self._slot and not self._slot.extend(seconds + 0.5):
            raise LeaseLostError
        try:
            with self._connection.transaction():
                timeout = str(math.ceil(seconds * 1000) + 1)
                self._connection.execute("SELECT set_config('statement_timeout', %s, true)", [timeout])
                return self._run(query, params, tailored=tailored)
        except psycopg.errors.QueryCanceled:
            self._lease.seconds_left()
            raise OverrunError from None

    def _run(self, query: str, params: Mapping[str, Any], *, tailored: bool) -> list[Any]:
        if not tailored:
            return self._connection.execute(query, params, prepare=True, binary=True).fetchall()
        with psycopg.ClientCursor(self._connection) as cursor:
            return cursor.execute(query, params).fetchall()


def _pool(queue: str, url: str) -> Pool:
    return open_pool(url, queue, POOL_SIZE, _SESSION)


def _replica(lease: Lease, held: ExitStack) -> Connection | None:
    """A connection to the queue's replica, if it has one that is up and has the recall's epoch."""
    if not (url := settings().replica_url(lease.queue)):
        return None
    view = lease.plan.view
    with suppress(psycopg.OperationalError), ExitStack() as trial:
        connection = trial.enter_context(_pool(lease.queue, url).connection(REPLICA_WAIT_SECONDS))
        if connection.execute("SELECT FROM brains WHERE id = %s AND epoch >= %s", [view.brain, view.head]).rowcount:
            held.push(trial.pop_all())
            return connection
    return None


def _wait_for(slot: Slot, lease: Lease, limit: Callable[[str], int]) -> None:
    if slot.take(limit(slot.queue)):
        return
    lease.renew("waiting_for_slot")
    while not slot.take(limit(slot.queue)):
        slot.wait(min(lease.seconds_left(), 0.1))
    lease.renew("running")


@contextmanager
def reading(lease: Lease, slot: Slot, limit: Callable[[str], int]) -> Iterator[Reader]:
    """The merger reads only by primary key, and takes no slot."""
    needs_slot = lease.queue in CHANNEL_QUEUES
    with ExitStack() as held:
        if needs_slot:
            _wait_for(slot, lease, limit)
            held.callback(slot.release)
        connection = _replica(lease, held) or held.enter_context(
            _pool(lease.queue, settings().database_url).connection()
        )
        yield Reader(connection, lease, slot if needs_slot else None)
