"""The audit log. An entry is written in the transaction of the change that it records."""

from psycopg.types.json import Jsonb

from recallq_shared.storage.database import Connection


def record(connection: Connection, actor: str, action: str, brain: str | None = None, **details: object) -> None:
    """The log outlives erasure, so `details` must hold no stored text, source ID or user ID."""
    query = "INSERT INTO audit (actor, action, brain, details) VALUES (%s, %s, %s, %s)"
    connection.execute(query, [actor, action, brain, Jsonb(details)])
