"""The schema, as numbered SQL files that are applied in order, each once."""

from pathlib import Path

import psycopg
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from recallq_shared.storage.database import Connection, one

MIGRATIONS = sorted(Path(__file__).parent.glob("[0-9]*.sql"))
_LOCK = 0x7265_6361_6C6C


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
    return psycopg.connect(database_url, autocommit=True, connect_timeout=3)


def migrate(database_url: str) -> list[str]:
    """Apply what is missing, and return its names. Processes that start together take turns."""
    with _connect(database_url) as connection:
        if not pending(connection):
            return []
        # Held until the connection closes.
        connection.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, applied_at timestamptz DEFAULT now())"
        )
        missing = pending(connection)
        for path in missing:
            with connection.transaction():
                connection.execute(path.read_bytes())
                connection.execute("INSERT INTO migrations (name) VALUES (%s)", [path.stem])
        return [path.stem for path in missing]
