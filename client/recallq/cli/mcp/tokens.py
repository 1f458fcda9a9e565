"""The token that `recallq mcp` calls with. A model acts through it, so it is never the fleet admin's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, timezone
from typing import Any

from recallq.cli.failure import Exit, Failure
from recallq.client import Client
from recallq.connection import Connection
from recallq.errors import RecallqError
from recallq.wire.access import IssuedToken, Token

LIFE = timedelta(days=30)
"""A host may kill this process before it can revoke its token."""


@contextmanager
def least_privileged(found: Connection, address: Mapping[str, Any]) -> Iterator[tuple[Connection, Mapping[str, Any]]]:
    """Gives the connection and the address to use. A fleet admin's token is exchanged for a writer's on one brain."""
    with Client(found.url, found.token, brain=address["brain"], retries=4) as client:
        own = client.whoami()
        issued = _issue(client, own, address) if own.fleet_admin else None
    if issued is None:
        yield found, address
        return
    try:
        yield Connection(found.url, issued.token), {**address, "operation": None}
    finally:
        with suppress(RecallqError), Client(found.url, issued.token, retries=0) as client:
            client.revoke_token(issued.id)


def _issue(admin: Client, own: Token, address: Mapping[str, Any]) -> IssuedToken:
    admin.create_brain()
    pin = {"user_id": address["user_id"]} if "user_id" in address else {}
    # An operation belongs to the token that began it, so the new token is pinned to its scope instead.
    if address["operation"]:
        operation = admin.operation(address["operation"])
        if operation.actor != own.id:
            raise Failure("This operation was begun by another token.", Exit.BAD_INPUT)
        pin |= operation.scope.model_dump(exclude_defaults=True)
    return admin.create_token(
        "recallq mcp",
        {address["brain"]: "writer"},
        scope=pin,
        trusted=own.trusted,
        history=address["history"],
        expires_at=min(filter(None, (own.expires_at, datetime.now(timezone.utc) + LIFE))),
    )
