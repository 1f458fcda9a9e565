"""Which pages may call /mcp. The MCP specification demands a check, against pages that rebind their name to us."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings


def with_cors(app: ASGIApp) -> ASGIApp:
    """Let a browser call /mcp from the listed origins. No other route is opened to them."""
    if not (origins := _listed()):
        return app
    cors = CORSMiddleware(
        app,
        allow_origins=origins,
        allow_methods=("POST", "GET", "DELETE"),
        allow_headers=("*",),
        allow_private_network=True,
        expose_headers=("WWW-Authenticate", "Retry-After"),
    )

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await (cors if scope.get("path") in ("/mcp", "/mcp/") else app)(scope, receive, send)

    return route


def _listed() -> list[str]:
    return [each.rstrip("/").lower() for each in settings().mcp_origins.replace(",", " ").split()]


def check_origin(headers: Headers) -> None:
    """Only browsers send an origin. It must be the service's own, or one that the operator has listed."""
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in _listed() and not _is_own(origin.lower(), headers.get("host", "")):
        detail = "A page from another origin may not call /mcp. To allow it, add the origin to RECALLQ_MCP_ORIGINS."
        raise ProblemError(403, "forbidden", detail, field="Origin")


def _is_own(origin: str, host: str) -> bool:
    """A rebound name matches `Host` too, but it has no certificate and is neither an address nor `localhost`."""
    if origin != f"http://{host.lower()}":
        return origin == f"https://{host.lower()}"
    try:
        name = urlsplit(origin).hostname or ""
        return name == "localhost" or bool(ip_address(name))
    except ValueError:
        return False
