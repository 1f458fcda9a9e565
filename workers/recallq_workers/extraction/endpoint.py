"""One call to an endpoint like OpenAI's `/chat/completions`: OpenAI itself, llama.cpp, Ollama or vLLM.

No error quotes the endpoint or its reply, which may repeat the key or the text.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import httpx
import msgspec

from recallq_shared.chat_models import ChatEndpoint
from recallq_shared.problems import ProblemError
from recallq_workers.extraction.prompt import SCHEMA
from recallq_workers.model_services import ReplyTooLargeError, authorization, post, retry_after

MAX_REPLY_BYTES = 2**20
_ADVICE = {401: "the key", 402: "the account", 403: "the key", 404: "`url` and `model`"}
_Tokens = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class CallError(Exception):
    def __init__(self, kind: Literal["outage", "timeout", "unusable"], problem: ProblemError) -> None:
        self.kind = kind
        """In an outage nothing was paid for. A timeout may have been. An unusable answer would only come again."""
        self.problem = problem


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Usage(msgspec.Struct):
    prompt_tokens: _Tokens | None = None
    completion_tokens: _Tokens | None = None


class _Reply(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    input_tokens: int
    output_tokens: int


def ask(endpoint: ChatEndpoint, messages: list[dict[str, str]]) -> Answer:
    """Raises `CallError`. It is never tried again here: the queue decides that."""
    try:
        reply = msgspec.json.decode(_post(endpoint, messages), type=_Reply)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError) as error:
        raise _outage(endpoint, "unavailable", f"could not be reached ({type(error).__name__})") from None
    except (httpx.HTTPError, TimeoutError):
        raise timed_out(endpoint.name) from None
    except ReplyTooLargeError:
        raise unusable(endpoint, f"answered with more than the limit of {MAX_REPLY_BYTES >> 20} MiB") from None
    except (ValueError, RecursionError):
        raise unusable(endpoint, "did not answer with a chat completion. Its operator should check `url`") from None
    usage = reply.usage or _Usage()
    return Answer(reply.choices[0].message.content or "", usage.prompt_tokens or 0, usage.completion_tokens or 0)


def timed_out(name: str) -> CallError:
    detail = f"The chat model `{name}` gave no whole answer in time. Its operator may raise `timeout_seconds`."
    return CallError("timeout", ProblemError(504, "extraction_timeout", detail))


def unusable(endpoint: ChatEndpoint, what: str) -> CallError:
    detail = f"The chat model `{endpoint.name}` {what}. A backfill reads those messages again."
    return CallError("unusable", ProblemError(424, "extraction_bad_reply", detail))


def _outage(endpoint: ChatEndpoint, code: str, what: str, wait: int | None = None) -> CallError:
    detail = f"The chat model `{endpoint.name}` {what}. The messages wait, and it is tried again."
    return CallError("outage", ProblemError(503, f"extraction_{code}", detail, retry_after=wait))


def _post(endpoint: ChatEndpoint, messages: list[dict[str, str]]) -> bytearray:
    formats = {
        "json_schema": {"type": "json_schema", "json_schema": {"name": "claims", "strict": True, "schema": SCHEMA}},
        "json_object": {"type": "json_object"},
    }
    body: dict[str, object] = {**endpoint.parameters, "model": endpoint.model, "messages": messages}
    if endpoint.response_format in formats:
        body["response_format"] = formats[endpoint.response_format]
    return post(
        endpoint.url,
        "/chat/completions",
        body,
        headers=_headers(endpoint),
        seconds=endpoint.timeout_seconds,
        max_bytes=MAX_REPLY_BYTES,
        check=partial(_check, endpoint),
    )


def _headers(endpoint: ChatEndpoint) -> dict[str, str]:
    if (headers := authorization(endpoint.key_env)) is None:
        raise _outage(endpoint, "refused", "has no usable key. Its operator should set the one in `key_env`")
    return headers


def _check(endpoint: ChatEndpoint, response: httpx.Response) -> None:
    status = response.status_code
    if status in (408, 409, 429) or status >= 500:
        raise _outage(
            endpoint, "unavailable", f"answered {status}", retry_after(response.headers.get("retry-after", ""))
        )
    if status in (400, 413, 422):
        advice = "`response_format`, `parameters` and `batch_bytes`"
        raise unusable(endpoint, f"answered {status}. Its operator should check {advice}")
    if not response.is_success:
        advice = _ADVICE.get(status, "`url`")
        raise _outage(endpoint, "refused", f"answered {status}. Its operator should check {advice}")
