"""A framework's messages as a conversation that can be recalled, and that gives each message back as it came.

The words are the message's text. The rest of the framework's object is JSON in the message's metadata, in which each
long string is only a reference into that text. So nothing is held twice, and erasing the message erases all of it.
"""

import json
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from recallq.arguments import Fields
from recallq.integrations._scoped import Scoped, unless_missing
from recallq.wire.base import MAX_TEXT_BYTES, size_of
from recallq.wire.sources import FRAMEWORK_COPY, Message, StoredMessage

_LONG_STRING_CHARS = 64


class Conversation:
    def __init__(self, scoped: Scoped, name: str, *, wait: bool) -> None:
        if not name:
            raise ValueError("`session_id` must not be empty.")
        self._scoped, self._wait, self.id = scoped, wait, scoped.source_id("chat", name)

    def read(self) -> list[Any]:
        return [_original(message) for message in self._stored()]

    def add(self, messages: Iterable[tuple[Fields, Any]]) -> None:
        """Each message comes twice: in a shape that `append` takes, and as the JSON that `read` must return."""
        client = self._scoped.client
        for batch in _batches([_with_original(Message.model_validate(said), original) for said, original in messages]):
            (client.append if self._wait else client.submit_append)(self.id, batch, **self._scoped.labels)

    def pop(self) -> Any:
        """Erase the newest message and return it, or None if there is none."""
        while stored := self._stored():
            # If another caller has just taken it, the one before it is the newest.
            with unless_missing():
                self._scoped.client.erase_message(self.id, stored[-1].id, **self._scoped.narrowing)
                return _original(stored[-1])
        return None

    def clear(self) -> None:
        with unless_missing():
            self._scoped.client.erase_source(self.id, **self._scoped.narrowing)

    def _stored(self) -> list[StoredMessage]:
        with unless_missing():
            return self._scoped.client.source(self.id, **self._scoped.narrowing).messages or []
        return []


def _batches(messages: list[Message]) -> Iterator[list[Message]]:
    """One, unless the messages might be too large for one request."""
    start = total = 0
    for at, message in enumerate(messages):
        size = size_of(message.whole_text) + size_of(message.metadata.get(FRAMEWORK_COPY, ""))
        if total and total + size > MAX_TEXT_BYTES:
            yield messages[start:at]
            start, total = at, 0
        total += size
    if messages:
        yield messages[start:]


def _with_original(message: Message, original: Any) -> Message:
    copy = json.dumps(_referring(original, message.whole_text), ensure_ascii=False)
    if size_of(copy) <= MAX_TEXT_BYTES:
        return message.model_copy(update={"metadata": {FRAMEWORK_COPY: copy}, "left_out": []})
    warning = f"A message holds over {MAX_TEXT_BYTES >> 20} MiB besides its text, so only the text is kept."
    warnings.warn(f"{warning} Give large pictures and files by URL or ID.", stacklevel=1)
    return message


def _referring(value: Any, text: str) -> Any:
    """A long string from the text becomes `{"span": [start, end, escaped]}`, and an object `{"object": ...}`."""
    if isinstance(value, str) and len(value) >= _LONG_STRING_CHARS:
        # A tool call's arguments are in the text as JSON.
        for escaped, form in enumerate((value, json.dumps(value, ensure_ascii=False))):
            if (start := text.find(form)) >= 0:
                return {"span": [start, start + len(form), escaped]}
    if isinstance(value, dict):
        return {"object": {name: _referring(child, text) for name, child in value.items()}}
    return [_referring(member, text) for member in value] if isinstance(value, list) else value


def _resolved(value: Any, text: str) -> Any:
    match value:
        case {"span": [start, end, escaped]}:
            return json.loads(text[start:end]) if escaped else text[start:end]
        case {"object": members}:
            return {name: _resolved(child, text) for name, child in members.items()}
        case list():
            return [_resolved(member, text) for member in value]
    return value


def _original(message: StoredMessage) -> Any:
    """A message that was appended by other means comes back in OpenAI's shape, which every framework takes."""
    if FRAMEWORK_COPY not in message.metadata:
        return {"role": message.role or message.speaker or "user", "content": message.text}
    return _resolved(json.loads(message.metadata[FRAMEWORK_COPY]), message.text)
