"""Authenticated encryption for values that callers hand back, and must neither read nor alter."""

import base64
import hashlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from recallq_shared.storage.database import async_primary

_ciphers: list[AESSIV] = []


async def _cipher() -> AESSIV:
    if not _ciphers:
        [(secret,)] = await async_primary().rows("SELECT secret FROM signing_key")
        _ciphers.append(AESSIV(hashlib.sha512(secret).digest()))
    return _ciphers[0]


def _text(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


async def seal(purpose: str, value: bytes) -> str:
    return _text((await _cipher()).encrypt(value, [purpose.encode()]))


async def unseal(purpose: str, text: str) -> bytes | None:
    """None unless this fleet sealed exactly this text for this purpose."""
    try:
        sealed = base64.urlsafe_b64decode(text + "==")
        return (await _cipher()).decrypt(sealed, [purpose.encode()]) if _text(sealed) == text else None
    except (InvalidTag, ValueError):
        return None
