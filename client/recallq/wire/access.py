"""Tokens, the audit log, tasks and operations."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from recallq.wire.base import BrainName, Id, Moment, Reply, Request
from recallq.wire.scope import Scope

Role = Literal["reader", "writer", "admin"]


class NewToken(Request):
    name: Id
    roles: Annotated[dict[BrainName, Role], Field(max_length=1000)] = {}
    fleet_admin: bool = False
    scope: Scope | None = None
    """Pins the token: its holder cannot widen this."""
    trusted: bool = False
    """What it writes passes `trusted_only`."""
    history: bool = False
    """It may read old versions, which the admin role always may."""
    expires_at: Moment | None = None
    requests_per_minute: Annotated[int, Field(ge=1, le=10_000_000)] | None = None


class Token(Reply):
    id: str
    name: str
    roles: dict[str, Role]
    fleet_admin: bool
    scope: Scope | None
    trusted: bool
    history: bool
    expires_at: datetime | None
    requests_per_minute: int | None
    created_at: datetime
    revoked_at: datetime | None


class IssuedToken(Token):
    token: str
    """Shown this once."""


class AuditEntry(Reply):
    id: int
    at: datetime
    actor: str
    """The ID of the token that did it."""
    actor_name: str | None = None
    action: str
    brain: str | None
    details: dict[str, Any]


class SignInLink(Reply):
    code: str
    """Good for one sign-in."""
    expires_at: datetime


class SignIn(Request):
    """A token, or the code from a sign-in link."""

    secret: Id


class TaskScope(Request):
    scope: Scope


class Task(Reply):
    id: str
    scope: Scope
    updated_at: datetime


class NewOperation(Request):
    task: Id


class Operation(Reply):
    """An actor and a scope, frozen."""

    id: str
    task: str
    actor: str
    scope: Scope
    created_at: datetime
