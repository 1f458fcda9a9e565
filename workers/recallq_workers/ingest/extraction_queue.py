"""Queueing the new messages of a conversation for the extraction of claims."""

from collections.abc import Mapping

from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


def enqueue(connection: Connection, brain_id: int, earlier_versions: Mapping[int, int | None]) -> None:
    """If extraction is on, queue the messages that these conversations have gained since those versions of them."""
    if earlier_versions:
        named = {"brain": brain_id, "ids": list(earlier_versions), "earlier": list(earlier_versions.values())}
        connection.execute(SQL["enqueue"], named)
