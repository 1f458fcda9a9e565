"""One call to an endpoint like OpenAI's `/chat/completions`: OpenAI itself, Gemini, llama.cpp, Ollama or vLLM."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from recallq_shared.chat_models import ChatEndpoint
from recallq_shared.problems import ProblemError
from recallq_workers.extraction.prompt import SCHEMA
from recallq_workers.model_services import ServiceError, post

MAX_REPLY_BYTES = 2**20
USUAL_PARAMETERS = {"temperature": 0, "max_tokens": 2048}
_refusing_the_usual: set[str] = set()
"""The names of the models that have refused one of those, as OpenAI's reasoning models do."""
_PROBE = [{"role": "user", "content": 'Answer with this JSON: {"claims": []}'}]
"""What any endpoint takes. If it is refused too, the fault is in the settings, and not in a batch."""
_OLLAMA_CONTEXT_STEP = 2048
_Tokens = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class CallError(Exception):
    def __init__(self, kind: Literal["outage", "timeout", "too_long", "unusable"], problem: ProblemError) -> None:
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
    system_fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    input_tokens: int
    output_tokens: int


def ask(endpoint: ChatEndpoint, messages: list[dict[str, str]]) -> Answer:
    """Raises `CallError`. What may have been paid for is never tried again here: the queue decides that."""
    try:
        reply = msgspec.json.decode(_post(endpoint, messages), type=_Reply)
    except ServiceError as error:
        raise _call_error(endpoint, error) from None
    except (ValueError, RecursionError):
        raise unusable(endpoint, "did not answer with a chat completion. Its operator should check `url`") from None
    usage = reply.usage or _Usage()
    if reply.system_fingerprint == "fp_ollama" and usage.prompt_tokens and _was_cut(messages, usage.prompt_tokens):
        raise _too_long(endpoint)
    return Answer(reply.choices[0].message.content or "", usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _was_cut(messages: list[dict[str, str]], tokens_read: int) -> bool:
    """Ollama cuts a prompt without saying so: by release, to its context, to a token less, or to half and two more.

    If the context has an unusual size, only a deep cut shows, as fewer tokens than the last message has words.
    """
    is_at_a_limit = any((tokens_read - more) % _OLLAMA_CONTEXT_STEP == 0 for more in (0, -1, 2))
    return is_at_a_limit or tokens_read < len(messages[-1]["content"].split())


def _call_error(endpoint: ChatEndpoint, error: ServiceError) -> CallError:
    if error.may_be_paid:
        return timed_out(endpoint.name)
    if error.kind == "too_long":
        return _too_long(endpoint)
    if error.kind == "bad_reply":
        return unusable(endpoint, error.what)
    if error.kind == "invalid":
        try:
            _post(endpoint, _PROBE)
        except ServiceError as of_the_probe:
            error = of_the_probe
        else:
            return unusable(endpoint, f"answered {error.status} to some messages, though it takes others")
    code = {"unavailable": "unavailable", "timeout": "unavailable", "quota": "quota"}.get(error.kind, "refused")
    detail = f"The chat model `{endpoint.name}` {error.what}. The messages wait, and it is tried again."
    return CallError("outage", ProblemError(503, f"extraction_{code}", detail, retry_after=error.retry_after))


def _too_long(endpoint: ChatEndpoint) -> CallError:
    what = "has too small a context for some messages. Its operator should enlarge that, or lower `batch_bytes`"
    return CallError("too_long", unusable(endpoint, what).problem)


def timed_out(name: str) -> CallError:
    detail = f"The chat model `{name}` gave no whole answer in time. Its operator may raise `timeout_seconds`."
    return CallError("timeout", ProblemError(504, "extraction_timeout", detail))


def unusable(endpoint: ChatEndpoint, what: str) -> CallError:
    detail = f"The chat model `{endpoint.name}` {what}. A backfill reads those messages again."
    return CallError("unusable", ProblemError(424, "extraction_bad_reply", detail))


def _post(endpoint: ChatEndpoint, messages: list[dict[str, str]]) -> bytearray:
    formats = {
        "json_schema": {"type": "json_schema", "json_schema": {"name": "claims", "strict": True, "schema": SCHEMA}},
        "json_object": {"type": "json_object"},
    }
    is_usual = endpoint.parameters is None and endpoint.name not in _refusing_the_usual
    parameters = USUAL_PARAMETERS if is_usual else endpoint.parameters or {}
    body: dict[str, object] = {**parameters, "model": endpoint.model, "messages": messages}
    if endpoint.response_format in formats:
        body["response_format"] = formats[endpoint.response_format]
    try:
        return post(endpoint, "/chat/completions", body, seconds=endpoint.timeout_seconds, max_bytes=MAX_REPLY_BYTES)
    except ServiceError as error:
        if not (is_usual and any(name in error.reply for name in USUAL_PARAMETERS)):
            raise
    _refusing_the_usual.add(endpoint.name)
    return _post(endpoint, messages)
