"""The check of `Origin` that the MCP specification demands, against pages that rebind their name to this service."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings


def check_origin(headers: Headers) -> None:
    """Only browsers send an origin. It must be the service's own, or one that the operator has listed."""
    origin = headers.get("origin")
    listed = {each.rstrip("/").lower() for each in settings().mcp_origins.replace(",", " ").split()}
    if origin is not None and origin.lower() not in listed and not _is_own(origin.lower(), headers.get("host", "")):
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
