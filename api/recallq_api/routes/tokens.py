"""Tokens and the audit log."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query

from recallq.wire.access import AuditEntry, IssuedToken, NewToken, Token
from recallq.wire.base import BrainName, Page
from recallq_api import audit
from recallq_api.auth import ADMIN_ID, Caller, Calling, digest_of, require_unpinned
from recallq_api.issuing import audited_roles, store_token
from recallq_api.routing import After, PageSize, guarded_router, page_of
from recallq_shared.access import scopes
from recallq_shared.problems import forbidden, invalid, not_found
from recallq_shared.storage.database import Connection, dict_rows, named_queries, primary

SQL = named_queries(__file__)
router = guarded_router("access")


@router.get("/me", response_model=Token)
def read_own_token(caller: Calling) -> object:
    with primary().connection() as connection:
        return token_row(connection, caller.token_id)


@router.post("/tokens", status_code=201, response_model=IssuedToken)
def create_token(caller: Calling, body: NewToken) -> object:
    """A fleet admin may make any token. A brain's admin may make tokens for that brain, which expire with theirs."""
    scope = scopes.named(body.scope)
    if body.fleet_admin and scope:
        raise invalid("scope", "cannot pin a fleet admin")
    if not (body.roles or body.fleet_admin):
        raise invalid("roles", 'must give a role on some brain, as in {"default": "reader"}')
    if body.expires_at and body.expires_at <= datetime.now(UTC):
        raise invalid("expires_at", "has already passed")
    token_id, secret = f"t_{secrets.token_hex(6)}", f"rq_{secrets.token_urlsafe(32)}"
    with primary().connection() as connection, connection.transaction():
        expires_at = body.expires_at
        if not caller.fleet_admin:
            own = _administered(connection, caller)
            if body.fleet_admin or not set(body.roles) <= own:
                raise forbidden("A token can only be given roles on brains where the caller is an admin.")
            expires_at = min(
                filter(None, (expires_at, token_row(connection, caller.token_id)["expires_at"])), default=None
            )
        issued = body.model_copy(update={"expires_at": expires_at})
        store_token(connection, token_id, digest_of(secret), issued, by=caller.token_id)
        return token_row(connection, token_id) | {"token": secret}


@router.get("/tokens", response_model=Page[Token])
def list_tokens(caller: Calling, after: After = None, limit: PageSize = 100) -> object:
    """Lists the tokens that the caller may revoke."""
    with primary().connection() as connection:
        rows = _tokens(connection, "list", _oversight(connection, caller) | {"after": after or "", "limit": limit + 1})
    return page_of(rows, limit, lambda row: row["id"])


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(caller: Calling, id: str) -> None:
    """It stops working at once, and so do its browser sessions. Any token may revoke itself."""
    with primary().connection() as connection, connection.transaction():
        overseen = id == caller.token_id or _tokens(connection, "overseen", _oversight(connection, caller) | {"id": id})
        if not overseen:
            raise not_found("token")
        if id == ADMIN_ID:
            raise forbidden("This token is set by RECALLQ_ADMIN_TOKEN. Give that a new value, and restart the API.")
        if connection.execute(SQL["revoke"], [id]).rowcount:
            token = token_row(connection, id)
            for brain, _ in audited_roles(token["roles"], fleet_admin=token["fleet_admin"]):
                audit.record(connection, caller.token_id, "token.revoke", brain, token=id, name=token["name"])


@router.get("/audit", response_model=Page[AuditEntry])
def read_audit_log(
    caller: Calling,
    brain: BrainName | None = None,
    after: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    limit: PageSize = 100,
) -> object:
    """Newest first. A brain's admin sees the entries of that brain."""
    with primary().connection() as connection:
        params = _oversight(connection, caller) | {"brain": brain, "after": after or 2**63 - 1, "limit": limit + 1}
        return page_of(dict_rows(connection, SQL["audit"], params, prepare=False), limit, lambda row: row["id"])


def token_row(connection: Connection, token_id: str) -> dict[str, Any]:
    return _tokens(connection, "one", {"id": token_id})[0]


def _tokens(connection: Connection, name: str, params: dict[str, Any]) -> list[dict[str, Any]]:
    return dict_rows(connection, f"{SQL['tokens']} {SQL[name].format(overseen=SQL['is_overseen'])}", params)


def _administered(connection: Connection, caller: Caller) -> set[str]:
    require_unpinned(caller.pin, "manage access")
    return {brain for (brain,) in connection.execute(SQL["administered"], [caller.token_id])}


def _oversight(connection: Connection, caller: Caller) -> dict[str, Any]:
    brains = _administered(connection, caller)
    if not (brains or caller.fleet_admin):
        raise forbidden("This needs the admin role on a brain, or a fleet admin's token.")
    return {"all": caller.fleet_admin, "brains": list(brains)}
