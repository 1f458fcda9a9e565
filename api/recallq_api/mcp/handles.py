"""Short stand-ins for continuations.

A model must write out what it hands back, and a signed continuation is a thousand random characters. So that stays in
Redis until it expires, under a key that only the same brain, scope and operation can make again.
"""

import hashlib
import secrets

import msgspec

from recallq_api.mcp.address import Address
from recallq_shared.jobs import broker
from recallq_shared.jobs.broker import key
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings

PREFIX = "continue:"


class Kept(msgspec.Struct, frozen=True):
    continuation: str
    snippet_chars: int
    full: bool


def _key(address: Address, handle: str) -> str:
    return key("mcp:") + hashlib.sha256(f"{address.model_dump_json()}{handle}".encode(errors="replace")).hexdigest()


async def keep(address: Address, kept: Kept) -> str:
    handle = PREFIX + secrets.token_hex(12)
    milliseconds = int(settings().continuation_seconds * 1000)
    await broker.async_client().set(_key(address, handle), msgspec.json.encode(kept), px=milliseconds)
    return handle


async def fetch(address: Address, prior_ids: list[str]) -> Kept:
    handle = next((entry for entry in reversed(prior_ids) if entry.startswith(PREFIX)), None)
    if handle is None:
        detail = "`prior_ids` lacks its last entry, the continuation. Pass the list exactly as it was returned."
    elif (kept := await broker.async_client().get(_key(address, handle))) is None:
        detail = (
            "The continuation in `prior_ids` was altered, has expired or belongs to another connection."
            " Start again with `recall_iterative`."
        )
    else:
        return msgspec.json.decode(kept, type=Kept)
    raise ProblemError(422, "continuation_invalid", detail, field="prior_ids")
