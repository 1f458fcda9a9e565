"""What `RECALLQ_OIDC` holds: the identity provider, and what its claims grant."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from recallq.wire.access import Role
from recallq.wire.base import BrainName, Id, Request

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _secure(url: str) -> str:
    parts = urlsplit(url)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK))):
        raise ValueError("must begin with https://, unless it is on this machine's loopback")
    return url


def _origin(url: str) -> str:
    if urlsplit(url)[2:] not in (("", "", ""), ("/", "", "")):
        raise ValueError("must have no path")
    return url.removesuffix("/")


SecureUrl = Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$"), AfterValidator(_secure)]
"""It has no space, quote or backslash, so it can stand between quotes in a header."""


class Grant(Request):
    """The rights of those whose claims match. The fields after `user_id_claim` are those of a new token."""

    when: dict[str, str | bool]
    """Each of these claims must have its value, or be a list that holds it. `{}` matches everybody."""
    user_id_claim: Id | None = None
    """Pins them to the `user_id` in this claim."""
    roles: dict[BrainName, Role] = Field(default_factory=dict)
    fleet_admin: bool = False
    trusted: bool = False
    history: bool = False
    requests_per_minute: Annotated[int, Field(ge=1, le=10_000_000)] | None = None

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not (self.roles or self.fleet_admin):
            raise ValueError("must have `roles` or `fleet_admin`")
        if self.fleet_admin and self.user_id_claim:
            raise ValueError("cannot pin a fleet admin")
        return self


class Oidc(Request):
    issuer: SecureUrl
    """Exactly as in its tokens' `iss`."""
    url: Annotated[SecureUrl, AfterValidator(_origin)]
    """Where callers reach this service. It is not taken from `Host`, which a caller chooses."""
    audience: Id | None = None
    """The `aud` of access tokens, if that is not `resource`."""
    client_id: Id | None = None
    """The pages' client at the provider. Without it, they take only recallq's own tokens."""
    scope: Annotated[str, Field(pattern=r"^[ !#-\[\]-~]+$")] = "openid profile email"
    """The OAuth scopes that the pages and MCP hosts ask for."""
    grants: Annotated[list[Grant], Field(min_length=1)]

    @property
    def resource(self) -> str:
        """The name by which an MCP host asks for a token for this service (RFC 8707)."""
        return f"{self.url}/mcp"
