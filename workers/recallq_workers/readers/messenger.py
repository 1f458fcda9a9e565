"""Messenger's and Instagram's `message_N.json`, and the files of Messenger's end-to-end encrypted chats."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath

from recallq.wire.sources import Message
from recallq_workers.readers.chats import Record, distinct_ids, in_parts
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import ExportedChat, File

_ESCAPED = re.compile(r"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_MEDIA = {"photos": "image", "gifs": "gif", "videos": "video", "audio_files": "audio", "sticker": "sticker"}


def is_export(record: Record) -> bool:
    messages = record.get("messages")
    return isinstance(messages, list) and any(
        {"sender_name", "timestamp_ms"} <= sent.keys() or ("threadName" in record and "senderName" in sent)
        for sent in messages[:20]
        if isinstance(sent, dict)
    )


def conversations(file: File, records: Iterable[Record]) -> Iterator[ExportedChat]:
    """A long chat comes in several files, each with its newest message first."""
    threads: dict[str, tuple[str, list[Record]]] = {}
    for number, record in enumerate(records, 1):
        # The number after an encrypted chat's name is only its place in the export.
        title = _mended(record.get("title")) or re.sub(r"_\d+$", "", record.get("threadName") or "")
        # The path changes when a chat is archived or renamed, but for the ID at its end.
        thread = re.sub(r"^.*_(?=\d{10,}$)", "", PurePosixPath(_mended(record.get("thread_path"))).name)
        key = label(re.sub(r"[#/]", " ", thread or title))
        _, sent = threads.setdefault(f"messenger-{key}" if key else str(number), (title, []))
        sent += record["messages"] if "threadName" in record else reversed(record["messages"])
    for key, (title, sent) in threads.items():
        yield from in_parts("Messenger", f"{file.name}#{key}", title, _messages(sorted(sent, key=_milliseconds)))


def _messages(sent: list[Record]) -> Iterator[Message]:
    for id, each in zip(distinct_ids(str(_milliseconds(each)) for each in sent), sent, strict=True):
        text = "\n\n".join(filter(None, _parts(each)))
        if text and not (each.get("is_unsent") or each.get("isUnsent")):
            speaker = label(_mended(each.get("sender_name")) or each.get("senderName"))
            at = datetime.fromtimestamp(_milliseconds(each) / 1000, UTC)
            yield Message(id=id, speaker=speaker, text=text, occurred_at=at)


def _milliseconds(sent: Record) -> int:
    """A time before 1974 can only be one in seconds."""
    time = int(sent.get("timestamp_ms") or sent["timestamp"])
    return time if time > 10**11 else 1000 * time


def _mended(text: str | None) -> str:
    """Meta escapes each byte of UTF-8 as a character of its own. What was mended already stays as it is."""

    def decoded(escaped: re.Match[str]) -> str:
        with suppress(UnicodeError):
            return escaped[0].encode("latin-1").decode()
        return escaped[0]

    return _ESCAPED.sub(decoded, text or "")


def _parts(sent: Record) -> Iterator[str]:
    yield from (f"[{kind}]" for key, kind in _MEDIA.items() if sent.get(key))
    for attached in sent.get("files") or sent.get("media") or ():
        yield f"[file: {PurePosixPath(_mended(attached.get('uri'))).name}]"
    yield (said := _mended(sent.get("content")) or sent.get("text") or "")
    shared = (_mended((sent.get("share") or {}).get(key)) for key in ("share_text", "link"))
    yield from (each for each in shared if each not in said)
    if "call_duration" in sent and not said:
        yield "[call]"
