"""Talking to the identity provider, and checking what it has signed.

Its keys are held in memory, so only a token with an unknown key, and a page that is signing in, ever wait for it.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import quote_plus, urlsplit

import httpx
import jwt
from pydantic import BaseModel

from recallq_shared.access.oidc import LOOPBACK, Oidc, SecureUrl
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.settings import settings

log = logging.getLogger(__name__)
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
"""None with a shared secret, which whoever can read the published keys could sign with."""
TIMEOUT_SECONDS = 5
REFRESH_SECONDS = 300
RETRY_SECONDS = 30
PAUSE_SECONDS = 2
"""Between two fetches of the keys. A token with an unknown key waits for the next, since that key may be new."""
CLOCK_SKEW_SECONDS = 30
"""How far in the future a token may have been issued. Its expiry gets no such allowance."""
SIGN_INS_AT_ONCE = 8

Claims = dict[str, Any]


class Endpoints(BaseModel):
    """From the provider's discovery document. One that serves only machines may have no page to sign in on."""

    issuer: str
    jwks_uri: SecureUrl
    authorization_endpoint: SecureUrl | None = None
    token_endpoint: SecureUrl | None = None


def refused(reason: str) -> ProblemError:
    return ProblemError(401, "unauthorized", f"The identity provider's token was refused: {reason}.")


def _unavailable() -> ProblemError:
    detail = "The identity provider did not answer as it should. Try again shortly. The API's log has the cause."
    return ProblemError(503, "provider_unavailable", detail, retry_after=PAUSE_SECONDS)


class Provider:
    def __init__(self, config: Oidc) -> None:
        self.config = config
        # A proxy from the environment cannot reach this machine's loopback.
        self._http = httpx.AsyncClient(trust_env=urlsplit(config.issuer).hostname not in LOOPBACK)
        self._endpoints: Endpoints | None = None
        self._keys: list[jwt.PyJWK] = []
        self._fetching: asyncio.Task[bool] | None = None
        self._fetched_at = -math.inf
        self._signing_in = asyncio.Semaphore(SIGN_INS_AT_ONCE)

    async def verify(self, token: str, audience: str) -> Claims:
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            if not self._key(key_id) and not await self._refresh():
                raise _unavailable()
            if (key := self._key(key_id)) is None:
                raise refused("the provider does not publish the key that signed it")
            return jwt.decode(
                token,
                key,
                ALGORITHMS,
                options={"require": ["exp", "iat", "sub"]},
                audience=audience,
                issuer=self.config.issuer,
                leeway=CLOCK_SKEW_SECONDS,
            )
        except jwt.InvalidAudienceError:
            raise refused(f"its audience must be `{audience}`") from None
        except jwt.PyJWTError as error:
            raise refused(str(error)[:200].encode(errors="replace").decode()) from None

    async def authorization_url(self, **query: str) -> str:
        """Where a browser signs in."""
        endpoint, _ = await self._sign_in_endpoints()
        scope = " ".join(dict.fromkeys(["openid", *self.config.scope.split()]))
        return str(httpx.URL(endpoint).copy_merge_params(self._client | query | {"scope": scope}))

    async def redeem(self, code: str, verifier: str) -> Claims:
        """The claims of the ID token that the provider gives for an authorization code."""
        _, endpoint = await self._sign_in_endpoints()
        form = self._client | {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
        login = httpx.Auth()
        if secret := settings().oidc_client_secret:
            # RFC 6749 has both parts form-encoded first.
            login = httpx.BasicAuth(quote_plus(form["client_id"]), quote_plus(secret.get_secret_value()))
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), self._signing_in:
                response = await self._http.post(endpoint, data=form, auth=login)
            if response.is_client_error:
                error = str(response.json()["error"])[:80]
                raise ProblemError(401, "unauthorized", f"The identity provider refused the sign-in with `{error}`.")
            id_token = str(response.raise_for_status().json()["id_token"])
        except (httpx.HTTPError, TimeoutError, ValueError, LookupError, TypeError) as failure:
            log.warning("the identity provider gave no ID token", extra={"cause": repr(failure)[:300]})
            raise _unavailable() from None
        return await self.verify(id_token, form["client_id"])

    async def keep_keys_fresh(self) -> None:
        """Also while no unknown key is seen, so that one which the provider has withdrawn stops working."""
        async with self._http:
            while True:
                succeeded = await self._refresh()
                await asyncio.sleep(REFRESH_SECONDS if succeeded else RETRY_SECONDS)

    @property
    def _client(self) -> dict[str, str]:
        assert self.config.client_id
        return {"client_id": self.config.client_id, "redirect_uri": f"{self.config.url}/"}

    async def _sign_in_endpoints(self) -> tuple[str, str]:
        if not self._endpoints and not await self._refresh():
            raise _unavailable()
        found = self._endpoints
        if not (found and found.authorization_endpoint and found.token_endpoint):
            raise not_found("provider")
        return found.authorization_endpoint, found.token_endpoint

    def _key(self, key_id: str | None) -> jwt.PyJWK | None:
        """A provider that has only one key need not name it."""
        matching = [key for key in self._keys if key_id in (None, key.key_id)]
        return matching[0] if matching and (key_id or len(matching) == 1) else None

    async def _refresh(self) -> bool:
        """Whether the next fetch succeeds. Callers share one, so no flood of unknown keys is passed on."""
        if not self._fetching or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        return await asyncio.shield(self._fetching)

    async def _fetch(self) -> bool:
        """If it fails, the keys that are held stay in use."""
        await asyncio.sleep(max(self._fetched_at + PAUSE_SECONDS - time.monotonic(), 0))
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                discovery = f"{self.config.issuer.removesuffix('/')}/.well-known/openid-configuration"
                endpoints = Endpoints.model_validate(await self._get(discovery))
                if endpoints.issuer != self.config.issuer:
                    raise ValueError(f"`issuer` must be exactly {endpoints.issuer}")
                keys = jwt.PyJWKSet.from_dict(await self._get(endpoints.jwks_uri))
        except Exception as failure:  # httpx, JSON, pydantic and PyJWT share no base class
            log.warning("the identity provider's keys could not be read", extra={"cause": repr(failure)[:300]})
            return False
        finally:
            self._fetched_at = time.monotonic()
        self._endpoints, self._keys = endpoints, [key for key in keys if key.public_key_use in (None, "sig")]
        return True

    async def _get(self, url: str) -> Any:
        return (await self._http.get(url)).raise_for_status().json()


@cache
def provider() -> Provider | None:
    config = settings().oidc
    return Provider(config) if config else None


@asynccontextmanager
async def keeping_keys_fresh() -> AsyncIterator[None]:
    task = (found := provider()) and asyncio.create_task(found.keep_keys_fresh())
    try:
        yield
    finally:
        if task:
            task.cancel()
