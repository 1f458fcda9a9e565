"""The `result.json` that Telegram Desktop writes for one chat or for a whole account."""

from collections.abc import Iterator
from typing import Any

from recallq.wire.sources import Message
from recallq_workers.readers import inline
from recallq_workers.readers.chats import Record, in_parts, moment
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import ExportedChat, File

_LISTS = ("chats", "left_chats")
_LOGIN_CODES = 777000
"""The ID of the chat in which Telegram itself writes."""
_MEDIA = {"voice_message": "audio", "audio_file": "audio", "video_file": "video", "video_message": "video"}
_DETAILS = ("title", "new_title", "members", "information_text")


def is_export(record: Record) -> bool:
    messages = (sent for chat in _chats(record) for sent in chat["messages"][:20] if isinstance(sent, dict))
    return any(
        sent.get("type") in ("message", "service")
        and {"id", "date"} <= sent.keys()
        and sent.keys() & {"date_unixtime", "from_id", "actor_id", "text_entities"}
        for sent in messages
    )


def _chats(record: Record) -> list[Record]:
    listed = [chat for key in _LISTS if isinstance(record.get(key), dict) for chat in record[key].get("list") or ()]
    return [chat for chat in listed or [record] if isinstance(chat, dict) and isinstance(chat.get("messages"), list)]


def conversations(file: File, record: Record) -> Iterator[ExportedChat]:
    if record.keys() & {"personal_information", "contacts", "stories", "sessions"}:
        file.left_out("account's details, contacts and stories")
    for number, chat in enumerate(_chats(record), 1):
        key = f"telegram-{chat['id']}" if "id" in chat else number
        messages = {message.id: message for sent in chat["messages"] if (message := _message(file, sent))}
        title = chat.get("name") or str(chat.get("type") or "").replace("_", " ").capitalize()
        for part in in_parts("Telegram", f"{file.name}#{key}", title, messages.values()):
            part.private = chat.get("type") == "verification_codes" or chat.get("id") == _LOGIN_CODES
            yield part


def _message(file: File, sent: Record) -> Message | None:
    if sent.get("type") == "service":
        speaker, text = "system", _notice(sent)
    else:
        speaker = sent.get("author") or sent.get("from") or str(sent.get("from_id") or "")
        text = "\n\n".join(filter(str.strip, [*_attached(sent), _text(sent.get("text") or sent.get("text_entities"))]))
        text = text or "\n".join(_rich_lines(sent.get("rich_message")))
        if text and "forwarded_from" in sent:  # they are not the sender's words
            text = f"[forwarded from {sent['forwarded_from'] or 'a deleted account'}] {text}"
    if not text:
        file.left_out("games, invoices and other messages without text")
        return None
    if "date_unixtime" not in sent:
        file.warn("gives no time zone, so its times were taken as UTC")
    return Message(
        id=str(sent["id"]),
        speaker=label(speaker),
        text=text,
        occurred_at=moment(file, sent.get("date_unixtime") or sent.get("date"), f"message {sent['id']}"),
        metadata={"edited": str(edited)} if (edited := sent.get("edited_unixtime")) else {},
    )


def _notice(sent: Record) -> str:
    """Such as `Ana (invite members): Bo, Cy`."""
    details = (sent[key] for key in _DETAILS if sent.get(key))
    told = ", ".join(name for each in details for name in (each if isinstance(each, list) else [each]) if name)
    action = str(sent.get("action") or "notice").replace("_", " ")
    return f"{sent.get('actor') or ''} ({action}){told and ': '}{told}".strip()


def _text(pieces: Any) -> str:
    """A string, a styled piece, or a list of both, which make one text."""
    if isinstance(pieces, list):
        return "".join(map(_text, pieces))
    if not isinstance(pieces, dict):
        return "" if pieces is None else str(pieces)
    text = _text(pieces.get("text"))
    return inline.struck(text) if pieces.get("type") == "strikethrough" else inline.link(text, pieces.get("href", ""))


def _rich_lines(block: object) -> Iterator[str]:
    """A long post is a tree of blocks, whose words are in their `text`."""
    if isinstance(block, dict | list):
        for key, inner in block.items() if isinstance(block, dict) else enumerate(block):
            yield from filter(None, [_text(inner)]) if key in ("text", "title") else _rich_lines(inner)


def _attached(sent: Record) -> Iterator[str]:
    if "photo" in sent:
        yield "[image]"
    if kind := sent.get("media_type"):
        yield f"[{_MEDIA.get(kind, kind)}] {sent.get('sticker_emoji', '')}".strip()
    elif "file" in sent:
        yield f"[file: {sent['file_name']}]" if sent.get("file_name") else "[file]"
    if contact := sent.get("contact_information"):
        yield " ".join(["[contact]", *filter(None, contact.values())])
    if place := [sent[key] for key in ("place_name", "address") if sent.get(key)] or list(
        (sent.get("location_information") or {}).values()
    ):
        yield f"[location] {', '.join(map(str, place))}"
    if listed := sent.get("poll") or sent.get("todo_list"):
        lines = [f"[poll] {_text(listed['question'])}" if "question" in listed else f"[list] {_text(listed['title'])}"]
        for answer in listed.get("answers") or ():
            lines.append(f"- {_text(answer)}" + (f" (votes: {answer['voters']})" if "voters" in answer else ""))
        yield "\n".join(lines)
