"""The `conversations.json` of a Claude export."""

from collections.abc import Iterator
from typing import Any

from recallq.wire.sources import Message
from recallq_workers.readers.chats import Record, moment
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import ExportedChat, File

_PARTS = ("text", "tool_use", "tool_result", "image")
"""The others are the model's reasoning and the app's own records."""
_PARENT = "parent_message_uuid"
_ROOT = "00000000-0000-4000-8000-000000000000"


def is_conversation(record: Record) -> bool:
    return isinstance(record.get("chat_messages"), list)


def conversation(file: File, record: Record, number: int) -> ExportedChat | None:
    place = f"conversation {number}"
    read = (
        Message(
            id=sent.get("uuid"),
            role="user" if sent.get("sender") == "human" else sent.get("sender"),
            content=list(_parts(sent)),
            occurred_at=moment(file, sent.get("created_at"), f"a message of {place}"),
        )
        for sent in _shown_branch(record)
    )
    if not (messages := [message for message in read if message.whole_text.strip()]):
        return None
    return ExportedChat(
        app="Claude",
        id=f"{file.name}#{record.get('uuid') or number}",
        title=label(record.get("name")),
        occurred_at=moment(file, record.get("created_at"), place),
        messages=messages,
    )


def _shown_branch(record: Record) -> list[Record]:
    """An edit or a retry starts a branch. The chat is the path from the root to the last message."""
    listed: list[Record] = record["chat_messages"]
    places = {sent["uuid"]: place for place, sent in enumerate(listed) if sent.get("uuid")}
    if not any(sent.get(_PARENT) in places for sent in listed):  # older exports have no tree
        return listed
    latest = max(reversed(range(len(listed))), key=lambda place: listed[place].get("created_at") or "")
    place = places.get(record.get("current_leaf_message_uuid"), latest)
    path: dict[int, Record] = {}
    while place >= 0 and place not in path:
        path[place] = sent = listed[place]
        # Where the parent is missing from the export, what came before it must not be lost.
        place = -1 if sent.get(_PARENT, "") in (_ROOT, None) else places.get(sent.get(_PARENT), place - 1)
    return list(reversed(path.values()))


def _parts(sent: Record) -> Iterator[str | dict[str, Any]]:
    """`text` repeats `content`, which older exports lack."""
    content = sent.get("content") if isinstance(sent.get("content"), list) else None
    yield from [part for part in content or () if part.get("type") in _PARTS] or [sent.get("text") or ""]
    texts = {file.get("file_name"): None for file in sent.get("files") or ()}
    texts |= {file.get("file_name"): file.get("extracted_content") for file in sent.get("attachments") or ()}
    for name, text in texts.items():
        yield {"type": "document", "title": name or None, "content": text}
