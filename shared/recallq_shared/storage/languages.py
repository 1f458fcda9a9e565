"""Changing the language in which a brain's words are indexed."""

from recallq_shared.jobs import durable
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


def choose_language(connection: Connection, brain: BrainState, language: str) -> None:
    """Start changing to a language, in place of any change under way. Hold the brain's lock."""
    connection.execute(SQL["cancel_others"], [brain.id, language])
    if language != brain.language:
        durable.create_once(connection, brain.id, "rebuild", {"language": language})
