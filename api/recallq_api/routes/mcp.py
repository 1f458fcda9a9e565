"""MCP over streamable HTTP."""

from functools import cache

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from recallq_api.auth import identify, install_admin_token, unauthorized
from recallq_api.mcp.address import read_address

router = APIRouter(include_in_schema=False)


@cache
def _server() -> ASGIApp:
    # The SDK takes about a second to import, which a service that never speaks MCP should not pay.
    from recallq_api.mcp.server import serve

    return serve


class _Delegated(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        serve = await run_in_threadpool(_server)
        await serve(scope, receive, send)


@router.api_route("/mcp", methods=["POST", "GET", "DELETE"])
@router.api_route("/mcp/", methods=["POST", "GET", "DELETE"])
async def speak_mcp(request: Request) -> Response:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise unauthorized()
    await install_admin_token()
    await identify(request, "")
    request.state.token, request.state.address = token, read_address(request.query_params)
    return _Delegated()
