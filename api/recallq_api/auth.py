"""Who is calling, and what they may do. One query reads the token, its role and the brain's state."""

import hashlib
import re
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool

from recallq.wire.access import Role
from recallq.wire.base import BRAIN_NAME
from recallq_api.oidc.callers import is_jwt, row_of_bearer
from recallq_api.oidc.provider import provider
from recallq_api.rates import spend
from recallq_shared import migrations
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import ProblemError, forbidden, not_found
from recallq_shared.settings import settings
from recallq_shared.storage import brains
from recallq_shared.storage.brains import BrainState, decode_brain_state
from recallq_shared.storage.database import async_primary, named_queries, primary

SQL = named_queries(__file__)
ADMIN_ID = "admin"
SESSION_COOKIE = "recallq_session"
SESSION_HEADER = "x-recallq-session"
WITHOUT_HISTORY = "without_history"
"""MCP sets this in the state of its own requests, to give up the reading of old versions whatever the token."""

_RANK: dict[Role | None, int] = {None: 0, "reader": 1, "writer": 2, "admin": 3}
CREDENTIALS = ("by_token", "by_session")
_IDENTIFY = {
    (credential, brain): SQL["identify"].format(
        caller=SQL["caller"].format(credential=SQL[credential], brain=SQL[brain]),
        state=brains.SQL["state"],
        brain=SQL[brain],
    )
    for credential in CREDENTIALS
    for brain in ("brain_by_name", "brain_by_id")
}
_is_brain_name = re.compile(BRAIN_NAME).fullmatch


@dataclass(frozen=True, slots=True)
class Caller:
    token_id: str
    fleet_admin: bool
    pin: NamedScope
    trusted: bool
    history: bool
    requests_per_minute: int | None
    role: Role | None
    """On the brain that the request is about."""
    brain: BrainState | None


@dataclass(frozen=True, slots=True)
class Access:
    """A caller who has a role on a brain that exists."""

    token_id: str
    role: Role
    pin: NamedScope
    trusted: bool
    history: bool
    """They may read old versions."""
    brain: BrainState


def digest_of(secret: str) -> bytes:
    """Secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def unauthorized() -> ProblemError:
    detail = "The token is missing, unknown, expired or revoked. Send a valid one as `Authorization: Bearer TOKEN`."
    return ProblemError(401, "unauthorized", detail)


async def credential_of(request: Request) -> tuple[str, bytes]:
    """The name of the SQL that finds its token, and the `digest` for that."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (token := token.strip()):
        if (issuer := provider()) and is_jwt(token):
            return "by_token", (await row_of_bearer(issuer, token)).digest
        return "by_token", digest_of(token)
    # Another site can make a browser send the cookie, but not this header: the API allows no other origin.
    if request.headers.get(SESSION_HEADER) == "1" and (session := request.cookies.get(SESSION_COOKIE)):
        return "by_session", digest_of(session)
    raise unauthorized()


async def identify(request: Request, brain: str | int | None) -> Caller:
    """The caller as of now, with their role on a brain that is given by its name or its ID."""
    credential, digest = await credential_of(request)
    query = _IDENTIFY[credential, "brain_by_id" if isinstance(brain, int) else "brain_by_name"]
    rows = await async_primary().rows(query, {"digest": digest, "brain": brain}, prepare=True)
    if not rows:
        raise unauthorized()
    token_id, fleet_admin, pin, trusted, history, rate, role, state = rows[0]
    history = (history or role == "admin") and not getattr(request.state, WITHOUT_HISTORY, False)
    return Caller(token_id, fleet_admin, pin, trusted, history, rate, role, state and decode_brain_state(state))


async def authenticate(request: Request, *, counted: bool = True) -> Caller:
    await prepare_database()
    brain = request.path_params.get("brain", "")
    caller = await identify(request, brain if _is_brain_name(brain) else "")
    # Polls are not counted, or a rate-limited token could not collect the results of what it was allowed to submit.
    if counted and caller.requests_per_minute and not request.url.path.startswith("/v1/jobs/"):
        await spend(caller.token_id, caller.requests_per_minute)
    return caller


_prepared: list[bool] = []


async def prepare_database() -> None:
    """Check that it is migrated, and store the configured token as the first fleet admin's.

    The first request does this, because the database may be down when the process starts.
    """
    if _prepared:
        return
    await run_in_threadpool(require_migrated)
    if token := settings().admin_token:
        async with async_primary().connection() as connection:
            await connection.execute(
                SQL["install_admin"], {"id": ADMIN_ID, "digest": digest_of(token.get_secret_value())}
            )
    _prepared.append(True)


def require_migrated() -> None:
    with primary().connection() as connection:
        if migrations.pending(connection):
            raise ProblemError(503, "not_ready", "The database lacks migrations. Run `recallq migrate`.", retry_after=1)


def access_of(caller: Caller, needed: Role) -> Access:
    if caller.brain is None or caller.role is None:
        raise not_found("brain")
    if _RANK[caller.role] < _RANK[needed]:
        raise forbidden(f"This needs the {needed} role on the brain, and the token has {caller.role}.")
    return Access(caller.token_id, caller.role, caller.pin, caller.trusted, caller.history, caller.brain)


def require_history(access: Access) -> None:
    """What was edited out of a text may be a secret, so reading old versions is a grant of its own."""
    if not access.history:
        detail = "This would read old versions, which needs the admin role or a token that was made with `history`."
        raise ProblemError(403, "history_forbidden", detail)


def require_unpinned(pin: NamedScope, action: str) -> None:
    if pin:
        raise forbidden(f"A token that is pinned to a scope cannot {action}. Use one that is not pinned.")


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _fleet_admin(request: Request) -> Caller:
    caller = await _caller(request)
    if not caller.fleet_admin:
        raise forbidden("This needs a fleet admin's token.")
    return caller


def _holding(role: Role) -> Any:
    async def dependency(request: Request, brain: BrainPath) -> Access:
        return access_of(request.state.caller, role)

    return Depends(dependency)


BrainPath = Annotated[str, Path(pattern=BRAIN_NAME)]
Calling = Annotated[Caller, Depends(_caller)]
FleetAdmin = Annotated[Caller, Depends(_fleet_admin)]
ReadAccess = Annotated[Access, _holding("reader")]
WriteAccess = Annotated[Access, _holding("writer")]
AdminAccess = Annotated[Access, _holding("admin")]
