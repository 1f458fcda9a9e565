"""A stage's access to the database: on its queue's own pool, within its deadline and its read slot's lease."""

import math
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

import psycopg

from recallq.wire.queues import CHANNEL_QUEUES
from recallq_shared.jobs.runs.leases import Lease, LeaseLostError, OverrunError
from recallq_shared.lazy import lazy
from recallq_shared.settings import settings
from recallq_shared.storage.database import Connection, Pool, open_pool
from recallq_shared.storage.sessions import settings_in_force
from recallq_shared.storage.timeline import rewound
from recallq_workers.index.cache_keys import cache_key_on, known_cache_key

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
    """It takes a connection at its first statement, and keeps it until it is closed."""

    def __init__(self, lease: Lease) -> None:
        self._lease, self._held = lease, ExitStack()
        self._known_key = known_cache_key(lease.plan.view)
        self._in_use: Connection | None = None
        self._closing = threading.Lock()
        lease.interrupt = self._cancel_statement

    def close(self) -> None:
        with self._closing:
            self._in_use = None
        self._held.close()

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
        connection = self._connection
        if self._lease.seconds_left() > _statement_seconds():
            with suppress(psycopg.errors.QueryCanceled):
                return self._run(query, params, replan=replan)
        seconds = self._lease.seconds_left()
        if self._lease.queue in CHANNEL_QUEUES and not self._lease.renew(seconds + 0.5):
            raise LeaseLostError
        try:
            with connection.transaction():
                timeout = str(math.ceil(seconds * 1000) + 1)
                connection.execute("SELECT set_config('statement_timeout', %s, true)", [timeout])
                return self._run(query, params, replan=replan)
        except psycopg.errors.QueryCanceled:
            self._lease.seconds_left()
            raise OverrunError from None

    def _run(self, query: str, params: Mapping[str, Any], *, replan: bool) -> list[Any]:
        if not replan:
            return self._connection.execute(query, params, prepare=True, binary=True).fetchall()
        with settings_in_force(self._connection), psycopg.ClientCursor(self._connection) as cursor:
            return cursor.execute(query, params).fetchall()

    @property
    def cache_key(self) -> int:
        """Stands for the brain in the key of anything that is cached. The brain's ID would outlive a failover."""
        return self._server[1] if self._known_key is None else self._known_key

    @property
    def _connection(self) -> Connection:
        return self._server[0]

    @lazy
    def _server(self) -> tuple[Connection, int]:
        connection, key = self._replica() or self._primary()
        if key is None or self._known_key not in (None, key):
            raise rewound()
        self._in_use = connection
        return connection, key

    def _primary(self) -> tuple[Connection, int | None]:
        connection = self._held.enter_context(self._pool(settings().database_url).connection())
        return connection, cache_key_on(connection, self._lease.plan.view, is_primary=True)

    def _pool(self, url: str) -> Pool:
        return open_pool(
            url, self._lease.queue, POOL_SIZE, _SESSION | {"statement_timeout": f"{_statement_seconds()}s"}
        )

    def _replica(self) -> tuple[Connection, int] | None:
        """The queue's replica, if it has one that is up and has the recall's epoch."""
        if not (url := settings().replica_url(self._lease.queue)):
            return None
        with suppress(psycopg.OperationalError), ExitStack() as trial:
            connection = trial.enter_context(self._pool(url).connection(REPLICA_WAIT_SECONDS))
            if (key := cache_key_on(connection, self._lease.plan.view, is_primary=False)) is not None:
                self._held.push(trial.pop_all())
                return connection, key
        return None
