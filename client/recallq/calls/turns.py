"""One call for a chatbot's turn."""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from typing_extensions import Unpack

from recallq.arguments import Fields, LabelArguments, RecallArguments
from recallq.binding import call
from recallq.calls.recall import RecallCalls
from recallq.errors import ProblemError, RecallqError
from recallq.exchange import Steps, encode
from recallq.scoping import named
from recallq.wire.recall import MAX_QUERY_BYTES
from recallq.wire.results import INSTRUCTION, Result
from recallq.wire.sources import IngestResult

log = logging.getLogger("recallq")
Plain = dict[str, Any]

_USUAL = {"on_channel_failure": "partial", "deadline_seconds": 10}
_USUAL_TOKENS = 1500
_HISTORY_MESSAGES = 10
_CALLERS_MISTAKES = (401, 403, 404, 422)
_MEMORY = re.compile(rf"\A<memory>\n{re.escape(INSTRUCTION)}.*?\n</memory>\n\n", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Turn:
    messages: list[Any]
    """The prompt: the messages as they were given, with the context in front of what the user said last."""
    result: Result | None = None
    """None if there was nothing to ask, or the recall failed."""
    error: RecallqError | None = None
    """Why the recall failed."""


class TurnCalls(RecallCalls):
    @call
    def turn(
        self,
        id: str,
        messages: Iterable[Any],
        *,
        labels: LabelArguments | None = None,
        **options: Unpack[RecallArguments],
    ) -> Steps[Turn]:
        """Store what is new in a conversation so far, and recall for what the user said last.

        If the assistant spoke last, it only stores. `labels` are an append's, and `options` a recall's.
        """
        if options.get("operation"):
            raise ValueError("A turn is stored too, and no write takes an `operation`. Give its scope instead.")
        prompt = [_without_memory(message) for message in messages]
        plain = enumerate(json.loads(encode(prompt)))
        said = {at: message for at, message in plain if _role(message) not in ("system", "developer")}
        if not said:
            return Turn(prompt)
        whose = {name: value for name, value in options.items() if name in ("scope", "for_all")}
        yield from self._store(id, {**whose, **(labels or {}), "messages": list(said.values()), "so_far": True})
        asking = max((at for at, message in said.items() if _is_users(message)), default=None)
        if asking is None or _role(said[max(said)]) == "assistant":
            return Turn(prompt)
        recall: Plain = {
            **_USUAL,
            "context_tokens": None if "context_bytes" in options else _USUAL_TOKENS,
            "profile": "user_id" in named(options.get("scope", {})) and options.get("mode") != "history",
            "query": as_query(_words(said[asking])),
            "history": [message for at, message in said.items() if at < asking][-_HISTORY_MESSAGES:],
            "in_prompt": {"source_id": id, "messages": len(said)},
            **options,
            "format": "text",
        }
        if not (recall["query"] or recall["profile"]):
            return Turn(prompt)
        try:
            result = yield from self._ask("recalls", within=recall["deadline_seconds"], body=recall)
        except RecallqError as error:
            go_on_after(error)
            return Turn(prompt, error=error)
        if result.context.items:
            prompt[asking] = _with_memory(said[asking], result.text or "")
        return Turn(prompt, result)

    def _store(self, id: str, append: Fields) -> Steps[None]:
        try:
            job = yield from self._exchange.submit(self._path("sources", id, "messages"), IngestResult, body=append)
        except ProblemError as error:
            if error.code != "erased":
                raise
            log.warning("%s", error)
        else:
            for warning in job.warnings:
                log.warning("%s", warning)


def as_query(text: str) -> str | None:
    """None for a blank message. Of one that is too long, the two ends."""
    whole, half = text.strip().encode(errors="replace"), MAX_QUERY_BYTES // 2 - 1
    if len(whole) > MAX_QUERY_BYTES:
        log.warning("Only the first and the last 32 KiB of a message of %d bytes go into its recall.", len(whole))
        whole = whole[:half] + b"\n\n" + whole[-half:]
    return whole.decode(errors="ignore") or None


def go_on_after(error: RecallqError) -> None:
    """Log a recall's failure. A mistake in the call is raised, since it would spoil every later turn too."""
    if isinstance(error, ProblemError) and error.status in _CALLERS_MISTAKES:
        raise error
    log.warning("The recall failed, and the turn goes on without memory. %s", error)


def _role(message: object) -> object:
    if not isinstance(message, dict):
        raise TypeError(
            f'A message must be an object such as {{"role": "user", "content": "..."}}, not {message!r:.40}.'
        )
    role = message.get("role") or message.get("speaker")
    return "assistant" if role == "model" else role


def _field(message: Mapping[str, Any]) -> str:
    """Where its words are: in recallq's own shape, in Gemini's, or in the others'."""
    return next((name for name in ("text", "parts") if message.get(name) is not None), "content")


def _parts(message: Plain) -> list[Any]:
    content = message.get(_field(message)) or []
    return content if isinstance(content, list) else [content]


def _is_tool_result(part: object) -> bool:
    if not isinstance(part, dict):
        return False
    is_geminis = bool(part.get("functionResponse") or part.get("function_response"))
    return is_geminis or str(part.get("type")).endswith("tool_result")


def _is_users(message: Plain) -> bool:
    """Anthropic and Gemini send a tool's result in the user's role, and the Responses API with a type and no role."""
    if (role := _role(message)) in ("assistant", "tool", "function") or (role is None and "type" in message):
        return False
    return not (parts := _parts(message)) or not all(map(_is_tool_result, parts))


def _text(part: object) -> str:
    text = part.get("text") if isinstance(part, Mapping) else part
    return text if isinstance(text, str) else ""


def _words(message: Plain) -> str:
    return "\n\n".join(map(_text, _parts(message)))


def _with_memory(message: Plain, context: str) -> Plain:
    memory, field = f"<memory>\n{context}</memory>\n\n", _field(message)
    if not isinstance(parts := message.get(field), list):
        return message | {field: memory + (parts or "")}
    is_response_input = any(isinstance(part, dict) and str(part.get("type")).startswith("input_") for part in parts)
    # Anthropic wants the tool results first.
    at = sum(map(_is_tool_result, parts))
    kind = {} if field == "parts" else {"type": "input_text" if is_response_input else "text"}
    added = kind | {"text": memory}
    return message | {field: [*parts[:at], added, *parts[at:]]}


def _without_memory(message: Any) -> Any:
    """A caller may keep a prompt as its history. What was recalled must not be stored as the user's words."""
    if not isinstance(message, Mapping):
        return message
    content = message.get(field := _field(message))
    if isinstance(content, str) and _MEMORY.match(content):
        return {**message, field: _MEMORY.sub("", content)}
    if isinstance(content, list) and any(_MEMORY.fullmatch(_text(part)) for part in content):
        return {**message, field: [part for part in content if not _MEMORY.fullmatch(_text(part))]}
    return message
