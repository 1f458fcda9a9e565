"""Chat exports, loose or zipped. An archive that holds none of these is left to the Slack reader."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from zipfile import ZipFile

from pydantic import ValidationError

from recallq.wire.sources import Source
from recallq_workers.readers import chatgpt, claude, messenger, slack, telegram, whatsapp
from recallq_workers.readers.chats import Record
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.file import File, invalid
from recallq_workers.readers.package import open_package

_CONVERSATIONS = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_WRAPPED = re.compile(r"(?:^|/)Conversations_[^/]*\.zip$")
"""OpenAI's privacy portal puts ChatGPT's export inside an archive of its own."""
_BESIDE_CLAUDES = re.compile(r"(?:^|/)(projects|memories)(?:/[^/]+)?\.json$")
_WHATSAPP = re.compile(r"(?:^|/)(?:_chat|[^/]*whatsapp[^/]*)\.txt$", re.IGNORECASE)
_OF_MESSAGING_APPS = re.compile(rb'"(?:messages|chats)"\s*:')


def read(file: File) -> list[Source]:
    with open_package(file) as archive:
        paths = _paths(archive)
        records = list(_assistant_records(file, archive))
        for path in filter(_WRAPPED.search, paths):
            with open_package(replace(file, data=archive.read(path))) as inner:
                records += _assistant_records(file, inner)
            file.left_out("files other than the conversations")
        if is_assistant_export(records):
            return assistant_conversations(file, records)
        texts = [path for path in paths if path.endswith(".txt")]
        chats = list(filter(_WHATSAPP.search, paths)) or texts
        if len(chats) == 1 and whatsapp.is_chat(chats[0], text := _text(file, archive.read(chats[0]))):
            return whatsapp.conversations(file, text)
        if sources := messaging_conversations(file, list(_messaging_records(file, archive))):
            return sources
    return slack.read(file)


def _paths(archive: ZipFile) -> list[str]:
    return sorted(path for path in archive.namelist() if not path.startswith("__MACOSX"))


def _assistant_records(file: File, archive: ZipFile) -> Iterator[Any]:
    paths = _paths(archive)
    if not (conversations := list(filter(_CONVERSATIONS.search, paths))):
        return
    for path in conversations:
        listed = json.loads(_text(file, archive.read(path)))
        yield from listed if isinstance(listed, list) else ()
    for beside in filter(None, map(_BESIDE_CLAUDES.search, paths)):
        if archive.getinfo(beside.string).file_size > len("[ ]\n"):
            file.left_out(beside[1])


def _messaging_records(file: File, archive: ZipFile) -> Iterator[Record]:
    for path in _paths(archive):
        data = archive.read(path) if path.endswith(".json") else b""
        if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and _OF_MESSAGING_APPS.search(data):
            try:
                record = json.loads(_text(file, data), strict=False)
            except ValueError:
                file.warn(f"{path} is not valid JSON, and was left out")
                continue
            if is_messaging_export(record):
                yield record


def is_messaging_export(record: object) -> bool:
    return isinstance(record, dict) and (telegram.is_export(record) or messenger.is_export(record))


def messaging_conversations(file: File, records: Sequence[Record]) -> list[Source]:
    """Telegram's and Messenger's."""
    chats = [chat for each in records if telegram.is_export(each) for chat in telegram.conversations(file, each)]
    return [*chats, *messenger.conversations(file, [each for each in records if messenger.is_export(each)])]


def is_assistant_export(records: Sequence[Record]) -> bool:
    return any(chatgpt.is_conversation(record) or claude.is_conversation(record) for record in records)


def assistant_conversations(file: File, records: Sequence[Record]) -> list[Source]:
    """A source for each conversation in which anything was said."""
    sources: dict[str | None, Source] = {}
    for number, record in enumerate(records, 1):
        reader = next((reader for reader in (chatgpt, claude) if reader.is_conversation(record)), None)
        if reader is None:
            file.warn(f"record {number} is no conversation, and was left out")
            continue
        try:
            if source := reader.conversation(file, record, number):
                sources[source.id] = source
        except ValidationError as error:
            raise invalid(error, f"conversation {number}") from error
    return list(sources.values())


def _text(archive: File, data: bytes) -> str:
    return decode(File(archive.name, data, archive.warnings))
