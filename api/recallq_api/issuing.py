"""Storing a new token, for an admin who makes one or for a caller from the identity provider."""

from collections.abc import Mapping

from psycopg.types.json import Jsonb

from recallq.wire.access import NewToken
from recallq_api import audit
from recallq_shared.access import scopes
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


def store_token(connection: Connection, token_id: str, digest: bytes, token: NewToken, *, by: str) -> None:
    scope = scopes.named(token.scope)
    row = token.model_dump() | {"id": token_id, "digest": digest, "scope": Jsonb(scope), "roles": Jsonb(token.roles)}
    connection.execute(SQL["create"], row)
    granted = {"token": token_id, "pinned": sorted(scope)} | token.model_dump(include={"name", "trusted", "history"})
    for brain, role in audited_roles(token.roles, fleet_admin=token.fleet_admin):
        audit.record(connection, by, "token.create", brain, role=role, **granted)


def audited_roles(roles: Mapping[str, str], *, fleet_admin: bool) -> list[tuple[str | None, str]]:
    """A change to a token gets an entry in the audit log of each of these brains."""
    return [*roles.items(), *([(None, "fleet_admin")] if fleet_admin else [])]
