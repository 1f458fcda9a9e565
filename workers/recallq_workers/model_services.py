"""Calling a model's HTTP service, for embedding, reranking or chat, and telling its failures apart.

No error quotes the address or the reply, which may repeat the key or the text.
"""

import math
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Annotated, Literal

import httpx
import msgspec

from recallq_shared.listings import Service
from recallq_shared.usage.batches import count_tokens

QUOTA_PAUSE_SECONDS = 60
_LONGEST_RETRY_AFTER = 3600
_ERROR_BYTES = 16_384
# Services share no status for these failures: Gemini answers 400 to a bad key, and OpenAI 429 to an empty account.
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|valid API key")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length|must have less than \d+")
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)

_Tokens = Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None


class _Usage(msgspec.Struct):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    total_tokens: _Tokens = None


class _Billed(msgspec.Struct):
    usage: _Usage


@dataclass(eq=False, repr=False)
class ServiceError(Exception):
    kind: Literal["unavailable", "timeout", "quota", "refused", "too_long", "invalid", "bad_reply"]
    """`refused` holds for every call, as with a wrong key. `invalid` may be due to the settings or to this input."""
    what: str
    """What happened and what to do, to follow the service's name in a sentence."""
    status: int | None = None
    retry_after: int | None = None
    reply: str = ""
    """The start of a refusal. It must never be shown or logged."""
    may_be_paid: bool = False

    def __str__(self) -> str:
        return self.what


def post(service: Service, path: str, body: object, *, seconds: float, max_bytes: int) -> bytearray:
    """The reply's body, or `ServiceError`. The service's URL may already end in `path`."""
    url, deadline, reply = httpx.URL(service.url), time.monotonic() + seconds, bytearray()
    url = url.copy_with(path=url.path.rstrip("/").removesuffix(path) + path)
    try:
        with _client(url.host).stream("POST", url, json=body, headers=_key(service), timeout=seconds) as response:
            if not response.is_success:
                raise _failure(response)
            # httpx bounds each read, and not their sum.
            for chunk in response.iter_bytes():
                reply += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(reply) > max_bytes:
                    raise ServiceError("bad_reply", "gave too large an answer. Its operator should check `url`")
    except httpx.HTTPError as error:
        was_sent = not isinstance(error, _NEVER_SENT)
        if isinstance(error, httpx.TimeoutException):
            raise ServiceError("timeout", "did not answer in time", may_be_paid=was_sent) from None
        what = f"could not be reached ({type(error).__name__})"
        raise ServiceError("unavailable", what, may_be_paid=was_sent) from None
    _count_tokens(path, reply)
    return reply


def _failure(response: httpx.Response) -> ServiceError:
    status, reply = response.status_code, ""
    with suppress(httpx.HTTPError):
        reply = next(response.iter_bytes(_ERROR_BYTES), b"").decode(errors="replace") if status < 500 else ""
    check = f"answered {status}. Its operator should check"
    if status == 402 or _NO_CREDIT.search(reply):
        what = "says that the account's quota or credit is used up. Its operator should check the plan and billing"
        return ServiceError("quota", what, status, QUOTA_PAUSE_SECONDS)
    if status in (408, 409, 429) or status >= 500:
        pause = _retry_after(response.headers.get("retry-after", ""))
        return ServiceError("unavailable", f"answered {status}, and may soon be back", status, pause)
    if status in (401, 403) or _BAD_KEY.search(reply):
        return ServiceError("refused", f"{check} the key and `key_header`", status)
    if status not in (400, 413, 422):
        return ServiceError("refused", f"{check} `url` and `model`", status)
    if status == 413 or _TOO_LONG.search(reply):
        return ServiceError("too_long", f"answered {status}: the input is longer than it takes", status)
    return ServiceError("invalid", f"{check} `model` and the other settings of its entry", status, reply=reply)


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


def _key(service: Service) -> dict[str, str]:
    if not service.key_env:
        return {}
    key = os.environ.get(service.key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ServiceError("refused", "has no usable key. Its operator should set the one in `key_env`")
    return {service.key_header: key} if service.key_header else {"Authorization": f"Bearer {key}"}


def _retry_after(header: str) -> int | None:
    """Seconds, or a date."""
    for seconds in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError, OverflowError):
            return min(max(math.ceil(seconds(header)), 1), _LONGEST_RETRY_AFTER)
    return None
