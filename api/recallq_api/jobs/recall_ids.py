"""A recall's job ID. It carries whose job it is, so that it can be answered even after Redis is lost."""

import secrets
import time

import msgspec

from recallq_api.sealing import seal, unseal

PREFIX = "r_"


class RecallId(msgspec.Struct, frozen=True, array_like=True):
    brain_id: int
    token_id: str
    issued_at: int
    nonce: bytes


async def issue(brain_id: int, token_id: str) -> str:
    recall_id = RecallId(brain_id, token_id, int(time.time()), secrets.token_bytes(6))
    return PREFIX + await seal("job", msgspec.msgpack.encode(recall_id))


async def decode(job_id: str) -> RecallId | None:
    opened = await unseal("job", job_id.removeprefix(PREFIX)) if job_id.startswith(PREFIX) else None
    return msgspec.msgpack.decode(opened, type=RecallId) if opened else None
