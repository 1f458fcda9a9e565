"""Calling a model's HTTP service: for embedding, reranking or chat."""

import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Annotated

import httpx
import msgspec

from recallq_shared.usage.batches import count_tokens

_LONGEST_RETRY_AFTER = 3600


_Tokens = Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None


class _Usage(msgspec.Struct):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    total_tokens: _Tokens = None


class _Billed(msgspec.Struct):
    usage: _Usage


class ReplyTooLargeError(Exception):
    pass


def post(
    base_url: str,
    path: str,
    body: object,
    *,
    headers: Mapping[str, str],
    seconds: float,
    max_bytes: int,
    check: Callable[[httpx.Response], None],
) -> bytearray:
    """The reply's body. `base_url` may already end in `path`, and `check` raises for a status that is no success.

    Raises `TimeoutError`, `ReplyTooLargeError` or `httpx.HTTPError`.
    """
    url, deadline, reply = httpx.URL(base_url), time.monotonic() + seconds, bytearray()
    url = url.copy_with(path=url.path.rstrip("/").removesuffix(path) + path)
    with _client(url.host).stream("POST", url, json=body, headers=headers, timeout=seconds) as response:
        check(response)
        # httpx bounds each read, and not their sum.
        for chunk in response.iter_bytes():
            reply += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(reply) > max_bytes:
                raise ReplyTooLargeError
    _count_tokens(path, reply)
    return reply


def _count_tokens(path: str, reply: bytearray) -> None:
    """Before the rest of the reply is judged: one that is of no use has been paid for too."""
    try:
        usage = msgspec.json.decode(reply, type=_Billed).usage
    except (ValueError, RecursionError):
        return
    if path == "/chat/completions":
        count_tokens("chat_input_tokens", usage.prompt_tokens or 0)
        count_tokens("chat_output_tokens", usage.completion_tokens or 0)
    else:
        tokens = usage.total_tokens or usage.prompt_tokens or 0
        count_tokens("rerank_tokens" if path == "/rerank" else "embedding_tokens", tokens)


@cache
def _client(host: str) -> httpx.Client:
    # A proxy from the environment cannot reach this machine's loopback.
    return httpx.Client(trust_env=host not in ("localhost", "127.0.0.1", "::1"))


def authorization(key_env: str | None) -> dict[str, str] | None:
    """The header with the key in this variable, and no header without a variable. None if the key is not usable."""
    if not key_env:
        return {}
    key = os.environ.get(key_env, "").strip()
    return {"Authorization": f"Bearer {key}"} if key and key.isascii() and key.isprintable() else None


def retry_after(header: str) -> int | None:
    """Seconds, or a date."""
    for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError, OverflowError):
            return min(max(math.ceil(seconds(header)), 1), _LONGEST_RETRY_AFTER)
    return None
