"""Giving each of the provider's callers a row in `tokens`, so that all else treats them as it does any token.

The row stands for one subject with one set of rights, and outlasts the provider's tokens. So jobs, continuations,
idempotency keys and rates carry over a refresh. Nobody knows a secret that has its digest.
"""

import json
import secrets
import time
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from cachetools import TTLCache
from fastapi.concurrency import run_in_threadpool
from psycopg.types.json import Jsonb

from recallq.wire.access import NewToken
from recallq_api.issuing import store_token
from recallq_api.oidc.grants import rights_of
from recallq_api.oidc.provider import Claims, Provider, refused
from recallq_api.sealing import seal
from recallq_shared.storage.database import named_queries, one, primary

SQL = named_queries(__file__)
PREFIX = "p_"
LONGEST_LIFE = timedelta(days=366)
TRUSTED_SECONDS = 60
"""How long an access token is taken without checking its signature again. Its row is still read for each request."""


class Row(NamedTuple):
    id: str
    digest: bytes


_checked: TTLCache[bytes, tuple[Row, int]] = TTLCache(10_000, TRUSTED_SECONDS)


def is_jwt(token: str) -> bool:
    """`eyJ` is how base64 begins a JSON object."""
    return token.startswith("eyJ") and token.count(".") == 2


async def row_of_bearer(provider: Provider, token: str) -> Row:
    key, config = sha256(token.encode()).digest(), provider.config
    row, expires = _checked.get(key) or (None, 0)
    if row is None:
        claims = await provider.verify(token, config.audience or config.resource)
        expires = int(claims["exp"])
    if expires <= time.time():
        raise refused("it has expired")
    if row is None:
        row = await enrol(provider, claims, min(expires, time.time() + LONGEST_LIFE.total_seconds()))
        _checked[key] = row, expires
    return row


async def enrol(provider: Provider, claims: Claims, until: float) -> Row:
    """Find or make the caller's row, and keep it valid at least until that time."""
    if not claims["sub"]:
        raise refused("its `sub` is empty")
    rights = rights_of(claims, provider.config.grants)
    # A field that a later release adds to tokens must not give every caller a new ID.
    granted = rights.model_dump(exclude={"name"}, exclude_defaults=True)
    identity = json.dumps([claims["iss"], claims["sub"], granted], sort_keys=True)
    # Keyed, because IDs stay in the audit log, and must not confirm a guess at an erased user.
    stem = f"{PREFIX}{sha256((await seal('caller', identity.encode())).encode()).hexdigest()[:24]}_"
    lasting = rights.model_copy(update={"expires_at": datetime.fromtimestamp(until, UTC)})
    return await run_in_threadpool(_enrol, stem, lasting, int(claims["iat"]))


def _enrol(stem: str, rights: NewToken, issued_at: int) -> Row:
    """What a revocation or an erasure took comes back only with a token that the provider issued after it."""
    with primary().connection() as connection, connection.transaction():
        connection.execute(SQL["take_turns"], [stem])
        connection.execute(SQL["lock"], {"stem": stem})
        ended, last_ended_at = one(connection.execute(SQL["ended"], {"stem": stem}))
        if last_ended_at and issued_at <= last_ended_at.timestamp():
            raise refused("its holder's access was revoked or erased after it was issued. Sign in again")
        # An ended row's ID is never used again, so what was revoked stays so.
        token_id = f"{stem}{ended}"
        params = {"id": token_id, "issued_at": issued_at, "roles": Jsonb(rights.roles)}
        renewed = connection.execute(SQL["renew"], params | rights.model_dump(include={"name", "expires_at"}))
        if found := renewed.fetchone():
            return Row(token_id, found[0])
        row = Row(token_id, secrets.token_bytes(32))
        store_token(connection, row.id, row.digest, rights, by=row.id)
        return row
