"""Retiring a source, and finding the one that a writer means to change."""

from recallq_shared import scopes
from recallq_shared.changes import NEVER, changing
from recallq_shared.database import Connection, named_queries
from recallq_shared.eligibility import in_scope
from recallq_shared.problems import forbidden, not_found
from recallq_shared.scopes import NamedScope

SQL = named_queries(__file__)


def hold_own(connection: Connection, brain_id: int, pin: NamedScope, key: str) -> int:
    """Lock a source that the holder of this pin may change, and return its internal ID."""
    source = connection.execute(SQL["lock"], [brain_id, key]).fetchone()
    visible = in_scope(pin, "scope")
    query = SQL["scope"].format(in_scope=visible.sql)
    seen = source and connection.execute(query, visible.params | {"id": source[0], "latest": source[1]}).fetchone()
    if not source or not seen:
        raise not_found("source")
    if not scopes.carries(seen[0], pin):
        raise forbidden("This source is shared beyond the caller's scope, so it can be read but not changed.")
    return int(source[0])


def retire(connection: Connection, brain_id: int, pin: NamedScope, key: str) -> None:
    with changing(connection, brain_id) as change:
        source_id = hold_own(connection, brain_id, pin, key)
        change.close([item for (item,) in connection.execute(SQL["current"], [source_id, NEVER])])
        connection.execute(SQL["retire"], [source_id])
