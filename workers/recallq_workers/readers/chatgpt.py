"""The `conversations.json` of a ChatGPT export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recallq.wire.sources import Message
from recallq_workers.readers.chats import Record, moment
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import ExportedChat, File

_REASONING = ("thoughts", "reasoning_recap")
_TEXT_FIELDS = ("text", "result", "user_profile", "user_instructions", "model_set_context")
_INSTRUCTIONS = ("user_editable_context", "model_editable_context")
_MARKER = re.compile(
    r"(?P<space> ?)(?P<marker>\ue200(?P<kind>[^\ue200-\ue202]*)\ue202?(?P<about>[^\ue200\ue201]*)\ue201"
    r"|【[^【】†]{1,40}†[^【】]*】|:contentReference\[oaicite:\d+]\{index=\d+})|[\ue200-\ue206]"
)
_ENTITY_NAME = re.compile(r'\[\s*"[^"]*"\s*,\s*"((?:[^"\\]|\\.)*)"')


def is_conversation(record: Record) -> bool:
    nodes = record.get("mapping")
    return isinstance(nodes, dict) and any(isinstance(node, dict) and "message" in node for node in nodes.values())


def conversation(file: File, record: Record, number: int) -> ExportedChat | None:
    place = f"conversation {number}"
    shown = [node["message"] for node in _shown_branch(record) if node.get("message")]
    messages = [message for sent in shown if (message := _message(file, sent, place)).whole_text.strip()]
    if not messages:
        return None
    return ExportedChat(
        app="ChatGPT",
        private=bool(record.get("is_do_not_remember")),
        id=f"{file.name}#{record.get('conversation_id') or record.get('id') or number}",
        title=label(record.get("title")),
        occurred_at=moment(file, record.get("create_time"), place),
        messages=messages,
    )


def _shown_branch(record: Record) -> list[Record]:
    """An edit or a regenerated answer starts a branch. The chat is the path from the root to the current node."""
    nodes: dict[str, Record] = record["mapping"]
    key = record.get("current_node")
    if key not in nodes:
        key = max(reversed(nodes), key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0)
    path: dict[str, Record] = {}
    while key in nodes and key not in path:
        path[key] = nodes[key]
        key = nodes[key].get("parent")
    return list(reversed(path.values()))


def _message(file: File, sent: Record, place: str) -> Message:
    author, content = sent.get("author") or {}, sent.get("content") or {}
    role = "system" if content.get("content_type") in _INSTRUCTIONS else author.get("role")
    parts = list(_parts(content))
    if role in ("assistant", "tool"):
        references = (sent.get("metadata") or {}).get("content_references") or ()
        shown = {each.get("matched_text"): each.get("alt") for each in references}
        parts = [_without_markers(part, shown) if isinstance(part, str) else part for part in parts]
    if role == "assistant" and sent.get("recipient") not in (None, "all"):
        arguments = "\n".join(part for part in parts if isinstance(part, str))
        parts = [{"type": "tool_use", "name": sent["recipient"], "input": arguments}]
    return Message(
        id=sent.get("id"),
        role=role,
        name=label(author.get("name")),
        content=parts,
        occurred_at=moment(file, sent.get("create_time"), f"a message of {place}"),
    )


def _without_markers(text: str, shown: dict[str, str | None]) -> str:
    """The app draws a name, a link or pictures in each marker's place. `shown` has that as text, for most of them."""

    def replacement(found: re.Match[str]) -> str:
        kind, about = found["kind"] or "", found["about"] or ""
        words = None if kind in ("i", "image_group") else shown.get(found["marker"])
        if not words and kind.endswith("entity") and (name := _ENTITY_NAME.match(about)):
            words = name[1].replace('\\"', '"')
        elif not words and kind in ("url", "link_title", "video"):
            words = about.partition("\ue202")[0]
        return found["space"] + words if words else ""

    return _MARKER.sub(replacement, text)


def _parts(content: Record) -> Iterator[str | dict[str, Any]]:
    if content.get("content_type") in _REASONING:
        return
    yield from (content[name] for name in _TEXT_FIELDS if isinstance(content.get(name), str))
    for part in content.get("parts") or ():
        if not isinstance(part, dict):
            yield part if isinstance(part, str) else json.dumps(part) if part else ""
        elif isinstance(part.get("text"), str):
            yield part["text"]
        else:
            kind = str(part.get("content_type"))
            yield {"type": next((media for media in ("image", "audio") if media in kind), "file")}
