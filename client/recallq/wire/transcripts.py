"""The content parts and tool calls of OpenAI's, Anthropic's and Gemini's messages, as text."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pydantic_core import PydanticCustomError

from recallq.wire.base import small_json
from recallq.wire.scope import Scope

Part = Mapping[str, Any]

_BOOKKEEPING = frozenset(
    {
        *("annotations", "phase", "status", "type"),
        *("container", "context_management", "model", "stop_details", "stop_reason", "stop_sequence", "usage"),
    }
)
"""Fields that a provider puts on its replies. They are kept in the message's metadata."""
_NOT_KEPT = frozenset(
    {
        *("cache_control", "parsed", "parsed_output"),
        *("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks"),
    }
)
"""A hint for the provider, a second form of the content, and the model's reasoning: nobody said these."""
_AS_PARTS = ("refusal", "audio", "function_call")
_PROVIDERS_FIELDS = _BOOKKEEPING | _NOT_KEPT | set(_AS_PARTS)
_LABELS = ("scope", *Scope.model_fields, "collection", "expires_at")
"""They belong on the conversation. To pass over one on a message would show it to more people, or for longer."""
_HOLDING_WORDS = ("content", "parts", "tool_calls", "function_call", "refusal", "audio")
_ARGUMENTS = ("arguments", "input", "revised_prompt", "action", "operation", "code", "queries")
_RESULTS = ("output", "outputs", "results", "result", "tools")
"""Each of the tools that OpenAI hosts has its own names for these two."""
MAX_LEFT_OUT = 20

_TEXT = ("text", "input_text", "output_text", "refusal")
_REASONING = ("thinking", "redacted_thinking", "reasoning")
_PICTURES = ("image", "image_url", "image_file", "input_image", "computer_screenshot")
_FILES = ("file", "input_file", "document")
_KIND = re.compile(r"[\w-]{1,64}")
_DATA_URL = re.compile(r"data:[\w/+.-]{1,100};base64,")
_MAX_NAME_CHARS = 200
_MAX_DEPTH = 8


def message_fields(sent: dict[str, Any], declared: Collection[str]) -> dict[str, Any]:
    """A provider's message in the fields that `Message` declares, with the names of any others in `left_out`.

    An unknown field stays, to be refused, if the message is in recallq's own shape or the field looks like one of ours.
    """
    if sent.get("metadata", {}) is None:
        sent = sent | {"metadata": {}}
    if not isinstance(sent.get("content"), str | list | None):
        raise PydanticCustomError("invalid", "must be text, a list of parts, or null", {"field": "content"})
    if all(name in declared for name in sent):
        return sent
    sent = _from_response_item(sent)
    fields = {name: value for name, value in sent.items() if name not in _PROVIDERS_FIELDS}
    left_out = list(named) if isinstance(named := fields.get("left_out"), list) else []
    if "role" in sent and "text" not in sent and sent.keys() & {"content", "parts", "tool_calls", *_PROVIDERS_FIELDS}:
        ours = {_letters(name) for name in (*declared, *_LABELS)}
        if fields.get("content") is None:
            fields["content"] = _from_parts(fields.pop("parts", None))
        unknown = [name for name in fields if _letters(name) not in ours]
        left_out += [name for name in unknown if fields.pop(name)]
    if isinstance(metadata := fields.get("metadata", {}), dict):
        kept = {name: value for name, value in sent.items() if name in _BOOKKEEPING and value and value != "message"}
        try:
            fields["metadata"] = small_json(kept | metadata)
        except ValueError:
            left_out += kept
    if parts := [_as_part(name, sent[name]) for name in _AS_PARTS if sent.get(name)]:
        content = fields.get("content") or []
        fields["content"] = [*([content] if isinstance(content, str) else content), *parts]
    return fields | {"left_out": [str(name)[:_MAX_NAME_CHARS] for name in left_out[:MAX_LEFT_OUT]]}


def _letters(name: object) -> frozenset[str]:
    """A name's letters, which most misspellings keep: `contnet`, `occured_at` and `userId` all do."""
    return frozenset(str(name).lower()) - {"_"}


def _from_response_item(item: dict[str, Any]) -> dict[str, Any]:
    """In OpenAI's Responses API, a tool call, its result and the model's reasoning are items beside the messages."""
    kind = item.get("type")
    has_words = isinstance(item.get("text"), str) or any(item.get(name) is not None for name in _HOLDING_WORDS)
    if not isinstance(kind, str) or kind == "message" or (has_words and kind != "reasoning"):
        return item
    own: dict[str, Any] = {name: item[name] for name in ("id", "occurred_at", "metadata") if name in item}
    own |= {"role": "assistant", "content": None, "tool_call_id": item.get("call_id")}
    result = {"type": "image"} if kind == "image_generation_call" and item.get("result") else _first(item, _RESULTS)
    if kind.endswith("_output"):
        return own | {"role": "tool", "content": _text(result, 1)}
    if kind.endswith("_call"):
        parts = [{"type": "tool_use", "name": item.get("name") or kind, "input": _first(item, _ARGUMENTS)}]
        if outcome := item.get("error") or result:
            parts.append({"type": "tool_result", "content": outcome, "is_error": item.get("error")})
        return own | {"content": parts}
    # The ID of such an item may be that of another, which it refers to.
    return own if kind == "reasoning" else own | {"id": None, "left_out": [kind]}


def _from_parts(parts: object) -> object:
    if not isinstance(parts, list):
        return parts
    return [_from_gemini(part) if isinstance(part, dict) and "type" not in part else part for part in parts]


def _from_gemini(part: Part) -> Part:
    """Its parts have no `type`. Their keys are in camel case over HTTP, and in snake case in the Python SDK."""
    held = {str(name).replace("_", "").lower(): value for name, value in part.items() if value is not None}
    held.pop("thoughtsignature", None)
    if held.get("thought") or not held:
        return {"type": "thinking"}
    if "text" in held:
        return {"text": held["text"]}
    if isinstance(call := held.get("functioncall"), dict):
        return call | {"type": "tool_use"}
    if isinstance(code := held.get("executablecode"), dict):
        return {"type": "tool_use", "name": "code_execution", "input": code.get("code")}
    if isinstance(result := _first(held, ("functionresponse", "codeexecutionresult")), dict):
        return {"type": "tool_result", "content": _first(result, ("response", "output"))}
    if isinstance(file := _first(held, ("inlinedata", "filedata")), dict):
        return {"type": "image" if str(_first(file, ("mimeType", "mime_type"))).startswith("image/") else "file"}
    return {"type": next(iter(held))}


def _first(fields: Part, names: Sequence[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _as_part(name: str, value: object) -> dict[str, Any]:
    if name == "refusal":
        return {"type": "refusal", "refusal": value}
    if not isinstance(value, dict):
        raise PydanticCustomError("invalid", "must be an object", {"field": name})
    return value | {"type": "tool_use" if name == "function_call" else name}


def said_and_tool_text(parts: Sequence[str | dict[str, Any]]) -> tuple[str, str]:
    """What the speaker said, and the tool calls and results, each with a blank line between its parts."""
    said: list[str] = []
    tools: list[str] = []
    for part in parts:
        (tools if isinstance(part, dict) and _is_tool(_kind(part)) else said).append(_text(part, 0))
    return joined(*said), joined(*tools)


def tool_call(call: Part) -> str:
    """One of OpenAI's `tool_calls`, its older `function_call`, or a `tool_use` part."""
    called = next((call[key] for key in ("function", "custom") if isinstance(call.get(key), dict)), call)
    arguments = _first(called, ("arguments", "input", "args"))
    if not isinstance(called.get("name"), str):
        raise ValueError("has a tool call with no `name`")
    written = arguments if isinstance(arguments, str | None) else _json(arguments)
    return f"[tool call] {called['name']} {written or ''}".rstrip()


def joined(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def _kind(part: Part) -> str:
    kind = part.get("type", "text" if "text" in part else None)
    if not isinstance(kind, str) or not _KIND.fullmatch(kind):
        raise ValueError('has a content part with no `type`, such as "text"')
    return kind


def _is_tool(kind: str) -> bool:
    return kind.endswith(("tool_use", "tool_call", "tool_result"))


def _text(part: object, depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise ValueError(f"has content parts that are nested deeper than the limit of {_MAX_DEPTH} levels")
    if part is None or isinstance(part, str):
        return part or ""
    if isinstance(part, list):
        return joined(*(_text(each, depth + 1) for each in part))
    if not isinstance(part, dict) or (depth and not _KIND.fullmatch(str(part.get("type") or ""))):
        return _json(part)
    kind = _kind(part)
    if kind in _TEXT:
        if not isinstance(text := part.get("refusal" if kind == "refusal" else "text"), str):
            raise ValueError(f"has a content part of the type `{kind}` that holds no text")
        return text
    if kind.endswith("tool_result"):
        outcome = "tool error" if part.get("is_error") else "tool result"
        return f"[{outcome}] {_text(part.get('content'), depth + 1)}".rstrip()
    if _is_tool(kind):
        return tool_call(part)
    if kind in _REASONING:
        return ""
    if depth and kind not in (*_PICTURES, *_FILES):
        return _json(part)
    return joined(_note(kind, part), *_text_within(part, depth))


def _note(kind: str, part: Part) -> str:
    """Says that there was a picture, a file or a sound. Neither its data nor its address, which may hold a key."""
    label = "image" if kind in _PICTURES else "file" if kind in _FILES else kind.removeprefix("input_")
    file = part["file"] if isinstance(part.get("file"), dict) else part
    name = file.get("filename") or file.get("title")
    return f"[{label}: {name[:_MAX_NAME_CHARS]}]" if isinstance(name, str) else f"[{label}]"


def _text_within(part: Part, depth: int) -> Iterator[str]:
    """A document that was given as text, a search result's content, or the transcript of a sound."""
    source = part["source"] if isinstance(part.get("source"), dict) else {}
    if source.get("type") == "text":
        yield _text(source.get("data"), depth + 1)
    for content in (source.get("content"), part.get("content"), part.get("transcript")):
        yield _text(content, depth + 1)


def _json(value: object) -> str:
    return json.dumps(_without_payloads(value, 0), ensure_ascii=False, default=str)


def _without_payloads(value: object, depth: int) -> object:
    """Providers put opaque blocks, of no use to a reader, in data URLs and in `encrypted_content`."""
    if isinstance(value, str) and _DATA_URL.match(value):
        return "[data]"
    if depth < _MAX_DEPTH and isinstance(value, dict):
        is_binary = value.get("type") == "base64"
        kept = (key for key in value if not str(key).startswith("encrypted_") and not (is_binary and key == "data"))
        return {key: _without_payloads(value[key], depth + 1) for key in kept}
    if depth < _MAX_DEPTH and isinstance(value, list):
        return [_without_payloads(each, depth + 1) for each in value]
    return value
