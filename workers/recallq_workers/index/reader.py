"""A stage's access to its brain's mirror, and to the database: on its queue's own pool, and within its deadline."""

import math
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import psycopg

from recallq.wire.queues import CHANNEL_QUEUES
from recallq_shared.jobs.runs.leases import Lease, LeaseLostError, OverrunError
from recallq_shared.lazy import lazy
from recallq_shared.settings import settings
from recallq_shared.storage.database import Connection, Pool, open_pool
from recallq_shared.storage.sessions import server_of, settings_in_force
from recallq_shared.storage.timeline import rewound
from recallq_workers.index.memory import key_of, mirrors
from recallq_workers.index.mirror import DivergedError, LacksViewError, Mirror

POOL_SIZE = 64
"""Generous, because read slots bound how many connections are in use, and idle ones are closed."""
REPLICA_WAIT_SECONDS = 0.5
CANCEL_SECONDS = 0.5

_SESSION = {
    "default_transaction_read_only": "on",
    "plan_cache_mode": "force_generic_plan",
    "hnsw.ef_search": "100",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.max_scan_tuples": "100000",
}


def _statement_seconds() -> int:
    """The sessions' statement timeout. A slot is renewed every second, so its lease always has this much left."""
    return settings().lease_seconds - 2


class Reader:
    """It takes a read slot and a connection at its first statement, and keeps the connection until it is closed."""

    def __init__(self, lease: Lease, wait_for_slot: Callable[[], None]) -> None:
        self._lease, self._wait_for_slot, self._held = lease, wait_for_slot, ExitStack()
        self._key = key_of(lease.plan)
        self._mirror = mirrors().get(self._key)
        self._mirror_in_use = False
        self._in_use: Connection | None = None
        self._closing = threading.Lock()
        lease.interrupt = self._cancel_statement

    def close(self) -> None:
        self._release()
        self._held.close()
        mirrors().used(self._key, self._mirror)

    @lazy
    def mirror(self) -> Mirror:
        """It has reached the recall's epoch, or a later one."""
        if not self._mirror.serves(self._lease.plan.view):
            _ = self._connection
        self._mirror_in_use = True
        return self._mirror

    def seconds_left(self) -> float:
        return self._lease.seconds_left()

    def _release(self) -> None:
        with self._closing:
            self._in_use = None

    def _cancel_statement(self) -> None:
        """The lock keeps the connection from passing to another stage meanwhile."""
        with self._closing, suppress(psycopg.Error):
            if self._in_use:
                self._in_use.cancel_safe(timeout=CANCEL_SECONDS)
                self._in_use = None

    def rows(self, query: str, params: Mapping[str, Any], *, replan: bool = False) -> list[Any]:
        """Run a statement that cannot outlast the stage's time or its slot's lease.

        With `replan` it is planned for its values each time. Otherwise it is planned once, and the plan is reused.
        """
        return self._rows_on(self._connection, query, params, replan=replan)

    def _rows_on(
        self, connection: Connection, query: str, params: Mapping[str, Any], *, replan: bool = False
    ) -> list[Any]:
        if self._lease.seconds_left() > _statement_seconds():
            with suppress(psycopg.errors.QueryCanceled):
                return _run(connection, query, params, replan=replan)
        seconds = self._lease.seconds_left()
        if self._lease.queue in CHANNEL_QUEUES and not self._lease.renew(seconds + 0.5):
            raise LeaseLostError
        try:
            with connection.transaction():
                timeout = str(math.ceil(seconds * 1000) + 1)
                connection.execute("SELECT set_config('statement_timeout', %s, true)", [timeout])
                return _run(connection, query, params, replan=replan)
        except psycopg.errors.QueryCanceled:
            self._lease.seconds_left()
            raise OverrunError from None

    @lazy
    def _connection(self) -> Connection:
        """To a server that has the recall's epoch, and the mirror's: reading from another would mix two timelines."""
        self._wait_for_slot()
        return self._replica() or self._primary()

    def _advance_on(self, connection: Connection) -> None:
        self._in_use = connection
        self._mirror.advance(partial(self._rows_on, connection), server_of(connection), self._lease.plan.view)

    def _primary(self) -> Connection:
        connection = self._held.enter_context(self._pool(settings().database_url).connection())
        while True:
            try:
                self._advance_on(connection)
                return connection
            except LacksViewError:
                raise rewound() from None
            except DivergedError:
                mirrors().drop(self._key, self._mirror)
                if self._mirror_in_use:
                    raise rewound() from None
                self._mirror = mirrors().get(self._key)

    def _pool(self, url: str) -> Pool:
        return open_pool(
            url, self._lease.queue, POOL_SIZE, _SESSION | {"statement_timeout": f"{_statement_seconds()}s"}
        )

    def _replica(self) -> Connection | None:
        """The queue's replica, if it has one that is up and not behind."""
        if not (url := settings().replica_url(self._lease.queue)):
            return None
        with suppress(psycopg.OperationalError, LacksViewError, DivergedError), ExitStack() as trial:
            connection = trial.enter_context(self._pool(url).connection(REPLICA_WAIT_SECONDS))
            trial.callback(self._release)
            self._advance_on(connection)
            self._held.push(trial.pop_all())
            return connection
        return None


def _run(connection: Connection, query: str, params: Mapping[str, Any], *, replan: bool) -> list[Any]:
    if not replan:
        return connection.execute(query, params, prepare=True, binary=True).fetchall()
    with settings_in_force(connection), psycopg.ClientCursor(connection) as cursor:
        return cursor.execute(query, params).fetchall()
