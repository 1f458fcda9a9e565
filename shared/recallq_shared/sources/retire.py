"""Retiring a source, and finding the one that a writer means to change."""

from collections.abc import Sequence

from recallq_shared.access import scopes
from recallq_shared.access.eligibility import in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.freshness import follow_sources
from recallq_shared.problems import forbidden, not_found
from recallq_shared.storage.changes import NEVER, Change, changing
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


def hold_own(connection: Connection, brain_id: int, pin: NamedScope, key: str) -> int:
    """Lock a source that the holder of this pin may change, and return its internal ID."""
    source = connection.execute(SQL["lock"], [brain_id, key]).fetchone()
    visible = in_scope(pin, "scope")
    query = SQL["scope"].format(in_scope=visible.sql)
    seen = source and connection.execute(query, visible.params | {"id": source[0], "latest": source[1]}).fetchone()
    if not source or not seen:
        raise not_found("source")
    if not scopes.belongs_to(seen[0], pin):
        raise forbidden("This source is shared beyond the caller's scope, so it can be read but not changed.")
    return int(source[0])


def retire(connection: Connection, brain_id: int, pin: NamedScope, key: str) -> None:
    with changing(connection, brain_id) as change:
        retire_held(change, [hold_own(connection, brain_id, pin, key)])


def retire_held(change: Change, source_ids: Sequence[int]) -> None:
    for source_id in source_ids:
        change.close([item for (item,) in change.connection.execute(SQL["current"], [source_id, NEVER])])
        change.connection.execute(SQL["retire"], [source_id])
    follow_sources(change, source_ids)
