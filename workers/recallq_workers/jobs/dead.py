"""Taking a write off the list of dead jobs once there is nothing left for it to do."""

from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


def dismiss_overtaken_writes(connection: Connection) -> None:
    """A failed write is overtaken once each of its sources has been indexed after all, by whichever job, or erased."""
    connection.execute(SQL["dismiss_overtaken"])
