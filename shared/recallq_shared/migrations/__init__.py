"""The schema, as numbered SQL files that are applied in order, each once."""

from pathlib import Path

import psycopg
from tenacity import retry, retry_if_exception_type, stop_after_attempt, stop_after_delay, wait_fixed

from recallq_shared.protocol import PROTOCOL
from recallq_shared.storage.database import Connection, connect, one

MIGRATIONS = sorted(Path(__file__).parent.glob("[0-9]*.sql"))
_LOCK = 0x7265_6361_6C6C
_CREATE_TABLE = "CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, applied_at timestamptz DEFAULT now())"


def pending(connection: Connection) -> list[Path]:
    if one(connection.execute("SELECT to_regclass('migrations')"))[0] is None:
        return MIGRATIONS
    applied = {name for (name,) in connection.execute("SELECT name FROM migrations")}
    return [path for path in MIGRATIONS if path.stem not in applied]


@retry(
    retry=retry_if_exception_type(psycopg.OperationalError),
    stop=stop_after_delay(10),
    wait=wait_fixed(0.1),
    reraise=True,
)
def _connect(database_url: str) -> Connection:
    return connect(database_url, "migrate")


def _stored_protocol(connection: Connection) -> int:
    if one(connection.execute("SELECT to_regclass('protocol')"))[0] is None:
        return 0
    return int(one(connection.execute("SELECT number FROM protocol"))[0])


@retry(retry=retry_if_exception_type(psycopg.errors.DeadlockDetected), stop=stop_after_attempt(5), reraise=True)
def migrate(database_url: str) -> list[str]:
    """Apply what is missing, and return its names. Processes that start together take turns.

    It is one transaction, so a running process meets either the schema that it knows or the new protocol number.
    """
    with _connect(database_url) as connection, connection.transaction():
        # A transaction's lock and not a session's, which a pooler would hand on to another client.
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        missing, stored = pending(connection), _stored_protocol(connection)
        if stored > PROTOCOL:
            connection.execute("SELECT require_protocol()")
        if not missing and stored == PROTOCOL:
            return []
        if missing != MIGRATIONS:
            # Running processes wait here, so none of them adds a row that a migration has already passed over.
            connection.execute("LOCK TABLE brains")
        if stored:
            connection.execute("UPDATE protocol SET number = %s", [PROTOCOL])
        connection.execute(_CREATE_TABLE)
        for path in missing:
            connection.execute(path.read_bytes())
            connection.execute("INSERT INTO migrations (name) VALUES (%s)", [path.stem])
    return [path.stem for path in missing]
