"""Chat logs, which are lists of messages with a role and content, and what the readers of all chats share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from recallq.wire.base import MAX_TEXT_BYTES, size_of
from recallq.wire.sources import Message
from recallq_workers.readers.dates import UnclearDate, parse_date
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import App, ExportedChat, File, listed

Record = Mapping[str, Any]

MESSAGES_OF_A_SOURCE = 50_000
_SPEAKERS = ("speaker", "role", "sender", "from")
_TEXTS = ("text", "content", "parts", "value", "message")
_OF_PROVIDERS = ("content", "tool_calls", "tool_call_id", "function_call", "refusal", "metadata")
_TIMES = ("occurred_at", "timestamp", "created_at", "time", "date")


def folded(record: Record) -> dict[str, Any]:
    """With its keys in lower case, and without those that are null."""
    return {key.strip().lower(): value for key, value in record.items() if value is not None}


def is_message(record: Record) -> bool:
    return any(key in record for key in _SPEAKERS) and any(key in record for key in _TEXTS)


def moment(file: File, value: object, place: str) -> datetime | None:
    try:
        return parse_date(value) if value else None
    except UnclearDate as error:
        file.warn(f"the date of {place} was not used: {error}")
        return None


def messages(file: File, records: list[Any]) -> list[Message]:
    """Those that hold something: text, a picture or a tool call."""
    found, empty = [], []
    for number, record in enumerate(records, 1):
        fields = folded(record) if isinstance(record, dict) else {"text": record}
        message = _message(fields, moment(file, _first(fields, _TIMES), f"message {number}"))
        if message.whole_text.strip():
            found.append(message)
        else:
            empty.append(number)
    if empty:
        file.warn(f"has messages in which no text was found, and which were left out: {listed(empty)}")
    ids = [message.id for message in found if message.id]
    if len(set(ids)) < len(ids):  # they name something else, such as the conversation
        return [message.model_copy(update={"id": None}) for message in found]
    return found


def _message(fields: Record, occurred_at: datetime | None) -> Message:
    message_id, speaker = str(fields["id"]) if "id" in fields else None, label(_text(_first(fields, _SPEAKERS)))
    plain = {"id": message_id, "speaker": speaker, "occurred_at": occurred_at}
    if "role" in fields:
        plain |= {"role": label(_text(fields["role"])), "speaker": label(_text(fields.get("name"))) or speaker}
        if fields.keys() & {"content", "tool_calls", "function_call"}:
            # A log that only looks like a provider's is read for its text alone.
            with suppress(ValidationError):
                return Message.model_validate(plain | {key: fields[key] for key in _OF_PROVIDERS if key in fields})
    return Message.model_validate(plain | {"text": _text(_first(fields, _TEXTS))})


def _first(fields: Record, keys: tuple[str, ...]) -> object:
    return next((fields[key] for key in keys if fields.get(key)), None)


def _text(content: object) -> str:
    """Content may be a list of parts, of which only the text counts."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(_first(content, ("text", "content", "parts")) or content.get("display_name"))
    return "" if content is None else str(content)


def distinct_ids(ids: Iterable[str]) -> Iterator[str]:
    """The second of one ID gets `-2`."""
    seen: Counter[str] = Counter()
    for id in ids:
        seen[id] += 1
        yield f"{id}-{seen[id]}" if seen[id] > 1 else id


def in_parts(app: App, id: str, title: str, said: Iterable[Message]) -> list[ExportedChat]:
    """One, unless the chat is longer than a source may be."""
    return [
        ExportedChat(
            app=app, id=part_id(id, number), title=label(title), occurred_at=part[0].occurred_at, messages=part
        )
        for number, part in enumerate(parts(said), 1)
    ]


def part_id(first: str, number: int) -> str:
    return f"{first}#{number}" if number > 1 else first


def parts(messages: Iterable[Message]) -> Iterator[list[Message]]:
    part: list[Message] = []
    size = 0
    for message in messages:
        added = size_of(message.whole_text)
        if part and (len(part) == MESSAGES_OF_A_SOURCE or size + added > MAX_TEXT_BYTES):
            yield part
            part, size = [], 0
        part.append(message)
        size += added
    if part:
        yield part
