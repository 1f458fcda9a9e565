"""Giving a connection its settings, whether it reaches PostgreSQL directly or through a pooler such as PgBouncer.

A pooler in transaction mode may run each transaction in another server session, so nothing can be kept in one. There,
every transaction begins with `SET LOCAL`, a lone statement gets a transaction of its own, and nothing is prepared.
Settings are never sent as the startup `options`: poolers refuse those, and they would replace the URL's own.
"""

import json
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import Any, Self

import psycopg
from cachetools import LRUCache
from psycopg import sql
from psycopg.abc import Params
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow

from recallq_shared.lazy import lazy

Settings = Mapping[str, str]

NO_LOGGING = {
    "log_statement": "none",
    "log_min_duration_statement": "-1",
    "log_min_duration_sample": "-1",
    "log_transaction_sample_rate": "0",
    "log_parameter_max_length_on_error": "0",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}
"""Statements, their parameters and an error's detail can all quote queries or stored text."""

_SERVER = f"""
SELECT pg_backend_pid(), current_schemas(false)::text[],
       (SELECT nspname::text FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'vector'),
       ARRAY(SELECT name FROM json_each_text('{json.dumps(NO_LOGGING)}') quiet (name, value)
             WHERE current_setting(name) <> value
               AND (name = 'log_parameter_max_length_on_error' OR has_parameter_privilege(name, 'SET'))),
       pg_postmaster_start_time()::text || current_database()
"""
_ALLOWS_NO_TRANSACTION = re.compile(r"(CREATE|DROP) INDEX CONCURRENTLY ")


class Session(psycopg.Connection[TupleRow]):
    local_settings: bytes | None = None
    """Behind a pooler, the statements that each transaction begins with."""
    server: str | None = None

    def configure(self, settings: Settings) -> None:
        server = self.execute(_SERVER, prepare=False).fetchall()[0]
        if statements := _adapt_to(self, server, settings):
            self.execute(statements, prepare=False)
        self.server = None if self.local_settings else server[-1]

    @contextmanager
    def transaction(self, *args: Any, **kwargs: Any) -> Iterator[psycopg.Transaction]:
        settings = _missing_settings(self)
        with super().transaction(*args, **kwargs) as transaction:
            if settings:
                self.execute(settings)
            yield transaction


class AsyncSession(psycopg.AsyncConnection[TupleRow]):
    local_settings: bytes | None = None

    @lazy
    def _cursors(self) -> LRUCache[str, psycopg.AsyncCursor[TupleRow]]:
        return LRUCache(16)

    async def rows(self, query: str, params: Params | None, *, prepare: bool | None) -> list[TupleRow]:
        """A cursor that runs the same query again keeps its adapters, which cost more to find than to use."""
        cursor = self._cursors.get(query) or self._cursors.setdefault(query, self.cursor())
        return await (await cursor.execute(query, params, prepare=prepare)).fetchall()

    async def configure(self, settings: Settings) -> None:
        server = (await (await self.execute(_SERVER, prepare=False)).fetchall())[0]
        if statements := _adapt_to(self, server, settings):
            await self.execute(statements, prepare=False)

    @asynccontextmanager
    async def transaction(self, *args: Any, **kwargs: Any) -> AsyncIterator[psycopg.AsyncTransaction]:
        settings = _missing_settings(self)
        async with super().transaction(*args, **kwargs) as transaction:
            if settings:
                await self.execute(settings)
            yield transaction


def is_pooled(connection: psycopg.Connection[Any]) -> bool:
    return isinstance(connection, Session) and connection.local_settings is not None


def server_of(connection: psycopg.Connection[Any]) -> str | None:
    """Names the database and this run of its server, which a failover or a restart changes.

    None behind a pooler, which may lead to another server at any time.
    """
    return connection.server if isinstance(connection, Session) else None


def settings_in_force(connection: psycopg.Connection[Any]) -> AbstractContextManager[object]:
    """For a statement on a cursor that the connection did not make."""
    return connection.transaction() if _missing_settings(connection) else nullcontext()


def _missing_settings(connection: psycopg.BaseConnection[Any]) -> bytes | None:
    settings: bytes | None = getattr(connection, "local_settings", None)
    return settings if settings and connection.pgconn.transaction_status == TransactionStatus.IDLE else None


def _adapt_to(connection: Session | AsyncSession, server: TupleRow, settings: Settings) -> bytes | None:
    """Return the statements to run now. Behind a pooler there are none: they are kept for each transaction."""
    process, schemas, vector_schema, may_silence, _ = server
    values = {name: [value] for name, value in settings.items()} | {name: [NO_LOGGING[name]] for name in may_silence}
    if vector_schema and vector_schema not in schemas:
        # Some hosts keep extensions in a schema of their own.
        values["search_path"] = [*schemas, vector_schema]
    # A pooler tells its client a process ID of its own making.
    if process == connection.info.backend_pid:
        return _statements("SET", values)
    # The server's connection is the pooler's, and says nothing about this client.
    values = {name: value for name, value in values.items() if not name.startswith("tcp_")}
    if "default_transaction_read_only" in values:
        values["transaction_read_only"] = values.pop("default_transaction_read_only")
    connection.local_settings, connection.prepare_threshold = _statements("SET LOCAL", values), None
    if isinstance(connection, Session):
        connection.cursor_factory = _PooledCursor
    else:
        connection.cursor_factory = _AsyncPooledCursor
    return None


def _statements(verb: str, values: Mapping[str, list[str]]) -> bytes:
    return "; ".join(f"{verb} {name} TO {', '.join(map(sql.quote, each))}" for name, each in values.items()).encode()


def _needs_transaction(connection: psycopg.BaseConnection[Any], query: object) -> bool:
    return bool(_missing_settings(connection)) and not (isinstance(query, str) and _ALLOWS_NO_TRANSACTION.match(query))


class _PooledCursor(psycopg.Cursor[Any]):
    def execute(self, query: Any, *args: Any, **kwargs: Any) -> Self:
        with self.connection.transaction() if _needs_transaction(self.connection, query) else nullcontext():
            return super().execute(query, *args, **kwargs)

    def executemany(self, *args: Any, **kwargs: Any) -> None:
        with settings_in_force(self.connection):
            super().executemany(*args, **kwargs)


class _AsyncPooledCursor(psycopg.AsyncCursor[Any]):
    async def execute(self, query: Any, *args: Any, **kwargs: Any) -> Self:
        async with self.connection.transaction() if _needs_transaction(self.connection, query) else nullcontext():
            return await super().execute(query, *args, **kwargs)
