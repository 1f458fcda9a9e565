"""Connections to PostgreSQL, and the named queries that run on them."""

import re
import select
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from psycopg.abc import Params
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow, dict_row, kwargs_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from recallq_shared import keepalive
from recallq_shared.protocol import SESSION_SETTING
from recallq_shared.settings import settings
from recallq_shared.storage.sessions import AsyncSession, Session, Settings, is_pooled

Connection = psycopg.Connection[TupleRow]
AsyncConnection = psycopg.AsyncConnection[TupleRow]
Row = dict[str, Any]
T = TypeVar("T")

WAIT_SECONDS = 2.0
"""How long to wait for a connection before saying that the database is unavailable."""
RESERVED_CONNECTIONS = 10
"""Busy pools leave this many of the server's connections to processes that start, and to the operator."""
ASSURED_CONNECTIONS = 2
"""A pool may take these even from the reserve: one for long work, and one to renew its lease meanwhile."""
_SPARE_CONNECTIONS = """
SELECT current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
       - (SELECT sum(numbackends) FROM pg_stat_database)
"""

# Every query is written for an index. A prepared plan that was made while its table was
# still empty would otherwise scan the whole table, however large that has since become.
SESSION = {"TimeZone": "UTC", "jit": "off", "enable_seqscan": "off", "client_connection_check_interval": "1s"}


def named_queries(module_file: str) -> dict[str, str]:
    """The queries in the `.sql` file beside a module, by the `-- name:` line above each.

    CONTRIBUTING.md has the conventions, such as what `OFFSET 0` and `+ 0` are for.
    """
    parts = re.split(r"^-- name: (\w+)\n", Path(module_file).with_suffix(".sql").read_text(), flags=re.MULTILINE)
    return {name: query.strip().removesuffix(";") for name, query in zip(parts[1::2], parts[2::2], strict=True)}


def one(cursor: psycopg.Cursor[Any]) -> Any:
    """The row of a query that always returns one."""
    row = cursor.fetchone()
    if row is None:
        raise LookupError("the query returned no row")
    return row


def dict_rows(connection: Connection, query: str, params: Params, *, prepare: bool | None = None) -> list[Row]:
    return connection.cursor(row_factory=dict_row).execute(query, params, prepare=prepare).fetchall()


def rows_as(
    kind: Callable[..., T], connection: Connection, query: str, params: Params, *, prepare: bool | None = None
) -> list[T]:
    """Each row as an instance of a class whose fields are named as the columns are."""
    return connection.cursor(row_factory=kwargs_row(kind)).execute(query, params, prepare=prepare).fetchall()


def id_array(ids: Iterable[int]) -> str:
    """As an array literal, which is several times quicker to make than psycopg's adaptation of a list."""
    return "{" + ",".join(map(str, ids)) + "}"


def connect(url: str, name: str, session: Settings | None = None) -> Session:
    """A connection outside the pools, for long work. It does not have the settings in `SESSION`."""
    client, server = _keepalive(url)
    connection = Session.connect(url, autocommit=True, application_name=f"recallq-{name}", connect_timeout=5, **client)
    try:
        connection.configure({**SESSION_SETTING, **server, **(session or {})})
    except BaseException:
        connection.close()
        raise
    return connection


def _keepalive(url: str) -> tuple[dict[str, Any], Settings]:
    """The options for this end of a connection, and the settings for the server's. The URL's own come first.

    Without the server's, a client that vanished within a transaction would keep its locks.
    """
    given = conninfo_to_dict(url)
    client = {name: given.get(name, value) for name, value in keepalive.LIBPQ_OPTIONS.items()}
    return client, {f"tcp_{name.removeprefix('tcp_')}": str(value) for name, value in client.items()}


def _pool_options(
    kind: type[Session | AsyncSession], url: str, name: str, size: int, session: Settings
) -> dict[str, Any]:
    client, server = _keepalive(url)
    arguments = {
        "autocommit": True,
        "application_name": f"recallq-{name}",
        "connect_timeout": 3,
        "prepare_threshold": 1,
        **client,
    }
    # A short reconnect_timeout restarts the pool's back-off, so that a database is found soon after it returns.
    # A pool gives back only one idle connection in each max_idle.
    limits = {"min_size": 1, "max_size": size, "timeout": WAIT_SECONDS, "reconnect_timeout": 2, "max_idle": 10}
    configure = partial(kind.configure, settings={**SESSION, **SESSION_SETTING, **server, **session})
    return {"name": name, "connection_class": kind, "kwargs": arguments, "configure": configure, **limits}


def _has_unread_input(connection: Connection | AsyncConnection) -> bool:
    """A server says nothing on an idle connection, unless it has closed it. This costs no round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))


class Pool(ConnectionPool[Connection]):
    """One broken connection usually means a restart or a partition, so all the others are replaced with it.

    Testing them instead would make a caller wait: for each one's timeout, or for the pool's pause after each failure.
    """

    def __init__(self, url: str, configure: Callable[[Connection], None], **options: Any) -> None:
        self._admitted: list[Connection] = []
        super().__init__(url, check=self._check_idle, configure=partial(self._admit, configure), **options)

    def _admit(self, configure: Callable[[Connection], None], connection: Connection) -> None:
        """If it raises, the pool does not grow, and its callers share the connections that it has."""
        configure(connection)
        others = [each for each in self._admitted if not each.closed]
        is_extra = len(others) >= ASSURED_CONNECTIONS and not is_pooled(connection)
        if is_extra and one(connection.execute(_SPARE_CONNECTIONS))[0] < RESERVED_CONNECTIONS:
            connection.close()
            raise psycopg.OperationalError("PostgreSQL has few connections left. Raise its max_connections.")
        self._admitted = [*others, connection]

    def execute(self, query: str, params: Params | None = None, *, binary: bool = False) -> psycopg.Cursor[TupleRow]:
        """Run one statement by itself. The cursor holds all its rows, and no connection."""
        with self.connection() as connection:
            return connection.execute(query, params, binary=binary)

    def putconn(self, conn: Connection) -> None:
        if conn.broken:
            self.drain()
        super().putconn(conn)

    def _check_idle(self, connection: Connection) -> None:
        """If it raises, the pool hands out another connection."""
        if _has_unread_input(connection):
            try:
                connection.execute("")
            except psycopg.OperationalError:
                self.drain()
                raise


class AsyncPool(AsyncConnectionPool[AsyncConnection]):
    """As `Pool`."""

    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(url, check=self._check_idle, **options)

    async def rows(self, query: str, params: Params | None = None, *, prepare: bool | None = None) -> list[TupleRow]:
        """Run one statement by itself."""
        connection = await self.getconn()
        try:
            assert isinstance(connection, AsyncSession)
            return await connection.rows(query, params, prepare=prepare)
        finally:
            await self.putconn(connection)

    async def putconn(self, conn: AsyncConnection) -> None:
        if conn.broken:
            await self.drain()
        await super().putconn(conn)

    async def _check_idle(self, connection: AsyncConnection) -> None:
        if _has_unread_input(connection):
            try:
                await connection.execute("")
            except psycopg.OperationalError:
                await self.drain()
                raise


_pools: dict[tuple[str, str], Pool] = {}
_opening = threading.Lock()


def open_pool(url: str, name: str, size: int, session: dict[str, str] | None = None) -> Pool:
    """The process's one pool of this name on this server, opened on first use."""
    with _opening:
        if (url, name) not in _pools:
            _pools[url, name] = Pool(url, open=True, **_pool_options(Session, url, name, size, session or {}))
        return _pools[url, name]


def primary() -> Pool:
    """This process's pool for writes, and for reads that take no slot."""
    return open_pool(settings().database_url, "primary", 16)


@cache
def async_primary() -> AsyncPool:
    """The API's pool for the short reads of its hot path. The app opens it."""
    session = {"statement_timeout": "5s", "plan_cache_mode": "force_generic_plan"}
    url = settings().database_url
    return AsyncPool(url, open=False, **_pool_options(AsyncSession, url, "api", 8, session))
