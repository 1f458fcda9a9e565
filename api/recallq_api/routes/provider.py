"""Signing a page in through the identity provider: OpenID Connect's code flow, with PKCE.

The service keeps nothing between the two steps. The page's tab holds the verifier, and the nonce is derived from it, so
a code is good only in the tab that asked for it.
"""

import secrets
import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from recallq.wire import base
from recallq.wire.access import Token
from recallq_api.oidc.callers import enrol
from recallq_api.oidc.provider import Provider, provider, refused
from recallq_api.routes.sessions import SESSION_LIFE, begin_session, require_own_page
from recallq_api.routing import PublicRoute
from recallq_shared.problems import not_found
from recallq_shared.storage.database import primary

router = APIRouter(prefix="/v1/sessions/provider", route_class=PublicRoute, include_in_schema=False)


class Answer(base.Request):
    code: Annotated[str, Field(max_length=8192)]
    verifier: base.Id


async def _offered(request: Request) -> Provider:
    require_own_page(request)
    if (found := provider()) is None or not found.config.client_id:
        raise not_found("provider")
    return found


Offered = Annotated[Provider, Depends(_offered)]


@router.get("")
async def describe_provider(offered: Offered) -> dict[str, str | None]:
    """For the sign-in form, which must appear even while the provider is down."""
    return {"name": urlsplit(offered.config.issuer).hostname, "origin": offered.config.url}


@router.post("/requests")
async def begin_sign_in(offered: Offered) -> dict[str, str]:
    verifier, state = secrets.token_urlsafe(32), secrets.token_urlsafe(16)
    url = await offered.authorization_url(
        response_type="code",
        state=state,
        nonce=_nonce(verifier),
        code_challenge=_hashed(verifier),
        code_challenge_method="S256",
    )
    return {"url": url, "state": state, "verifier": verifier}


@router.post("", status_code=201, response_model=Token)
async def finish_sign_in(request: Request, response: Response, offered: Offered, body: Answer) -> object:
    claims = await offered.redeem(body.code, body.verifier)
    if claims.get("nonce") != _nonce(body.verifier):
        raise refused("it belongs to another sign-in")
    row = await enrol(offered, claims, time.time() + SESSION_LIFE.total_seconds())

    def begin() -> object:
        with primary().connection() as connection, connection.transaction():
            return begin_session(connection, request, response, row.id)

    return await run_in_threadpool(begin)


def _hashed(text: str) -> str:
    return urlsafe_b64encode(sha256(text.encode()).digest()).decode().rstrip("=")


def _nonce(verifier: str) -> str:
    return _hashed(f"nonce {verifier}")
