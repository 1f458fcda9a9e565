"""Signing a browser in. A session stands for a token, which the page itself never holds."""

import secrets
from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Depends, Request, Response

from recallq.wire.access import SignIn, SignInLink, Token
from recallq_api import audit
from recallq_api.auth import SESSION_COOKIE, SESSION_HEADER, Calling, digest_of, prepare_database, unauthorized
from recallq_api.oidc import callers
from recallq_api.routes.tokens import token_row
from recallq_api.routing import PublicRoute, guarded_router
from recallq_shared.problems import forbidden
from recallq_shared.storage.database import Connection, named_queries, primary

SQL = named_queries(__file__)
SESSION_LIFE = timedelta(hours=12)
LINK_LIFE = timedelta(hours=12)

_links = guarded_router("access", prefix="")
router = APIRouter(prefix="/v1", tags=["access"], route_class=PublicRoute)


@_links.post("/sessions/links", status_code=201)
def create_link(caller: Calling) -> SignInLink:
    """A code that signs one browser in as the caller: open `/#signin=CODE`."""
    # A session would outlast the provider's token, and each could make the next.
    if caller.token_id.startswith(callers.PREFIX):
        raise forbidden("A caller from the identity provider gets no link. Open the page, and sign in there.")
    with primary().connection() as connection:
        code, expires_at = _begin(connection, caller.token_id, LINK_LIFE, is_link=True)
    return SignInLink(code=code, expires_at=expires_at)


@router.post(
    "/sessions",
    status_code=201,
    response_model=Token,
    dependencies=[Depends(prepare_database)],
    openapi_extra={"security": []},
)
def sign_in(request: Request, response: Response, body: SignIn) -> object:
    """Sets an HttpOnly cookie, which counts only in requests with the header `X-Recallq-Session: 1`."""
    require_own_page(request)
    with primary().connection() as connection, connection.transaction():
        found = connection.execute(SQL["redeem"], {"digest": digest_of(body.secret.strip())}).fetchone()
        if found is None:
            raise unauthorized()
        return begin_session(connection, request, response, found[0])


@router.delete("/sessions", status_code=204, openapi_extra={"security": []})
def sign_out(request: Request, response: Response) -> None:
    require_own_page(request)
    primary().execute(SQL["end"], [digest_of(request.cookies.get(SESSION_COOKIE, ""))])
    response.delete_cookie(SESSION_COOKIE, httponly=True, samesite="strict")


def begin_session(connection: Connection, request: Request, response: Response, token_id: str) -> object:
    """Sets the cookie, and returns the token that it stands for."""
    session, _ = _begin(connection, token_id, SESSION_LIFE, is_link=False)
    audit.record(connection, token_id, "session.begin")
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    life = int(SESSION_LIFE.total_seconds())
    response.set_cookie(SESSION_COOKIE, session, max_age=life, secure=secure, httponly=True, samesite="strict")
    return token_row(connection, token_id)


def require_own_page(request: Request) -> None:
    if request.headers.get(SESSION_HEADER) != "1":
        raise forbidden("Send the header `X-Recallq-Session: 1`, which a form on another site cannot.")


def _begin(connection: Connection, token_id: str, life: timedelta, *, is_link: bool) -> tuple[str, datetime]:
    secret, expires_at = secrets.token_urlsafe(32), datetime.now(UTC) + life
    connection.execute(SQL["begin"], [digest_of(secret), token_id, is_link, expires_at])
    return secret, expires_at


router.include_router(_links)
