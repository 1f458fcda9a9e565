"""The schema, as numbered SQL files that are applied in order, each once."""

from pathlib import Path

import psycopg
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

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


def migrate(database_url: str) -> list[str]:
    """Apply what is missing, and return its names. Processes that start together take turns."""
    applied = []
    with _connect(database_url) as connection:
        while pending(connection):
            with connection.transaction():
                # A transaction's lock and not a session's, which a pooler would hand on to another client.
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
                connection.execute(_CREATE_TABLE)
                for path in pending(connection)[:1]:
                    connection.execute(path.read_bytes())
                    connection.execute("INSERT INTO migrations (name) VALUES (%s)", [path.stem])
                    applied.append(path.stem)
    return applied
