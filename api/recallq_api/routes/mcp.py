"""MCP over streamable HTTP."""

from functools import cache

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recallq.wire.base import MAX_REQUEST_BYTES
from recallq_api import bodies
from recallq_api.auth import identify, prepare_database, unauthorized
from recallq_api.mcp.address import read_address
from recallq_api.mcp.origins import check_origin
from recallq_shared.settings import settings

router = APIRouter(include_in_schema=False)


@cache
def _server() -> ASGIApp:
    # The SDK takes about a second to import, which a service that never speaks MCP should not pay.
    from recallq_api.mcp.server import serve

    return serve


class _Delegated(Response):
    """Hands the SDK a request whose body has been read, under the limits of every other route."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self._unread: list[Message] = [{"type": "http.request", "body": body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def replayed() -> Message:
            return self._unread.pop() if self._unread else await receive()

        serve = await run_in_threadpool(_server)
        await serve(scope, replayed, send)


@router.api_route("/mcp", methods=["POST", "GET", "DELETE"])
@router.api_route("/mcp/", methods=["POST", "GET", "DELETE"])
async def speak_mcp(request: Request) -> Response:
    check_origin(request.headers)
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise unauthorized()
    await prepare_database()
    await identify(request, "")
    request.state.token, request.state.address = token, read_address(request.query_params)
    body = await bodies.read_bytes(request, MAX_REQUEST_BYTES)
    await run_in_threadpool(bodies.check_size, body)
    return _Delegated(body)


@router.get("/.well-known/oauth-protected-resource")
@router.get("/.well-known/oauth-protected-resource/mcp")
async def describe_resource(response: Response) -> dict[str, object]:
    """Where a host gets a token (RFC 9728). It is no secret, and hosts that run in a browser read it too."""
    if (oidc := settings().oidc) is None:
        raise HTTPException(404)
    response.headers["Access-Control-Allow-Origin"] = "*"
    return {
        "resource": oidc.resource,
        "resource_name": "recallq",
        "authorization_servers": [oidc.issuer],
        "scopes_supported": oidc.scope.split(),
        "bearer_methods_supported": ["header"],
    }
