"""Chat exports, loose or zipped: ChatGPT's, Claude's and WhatsApp's. Any other archive is left to the Slack reader."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from recallq.wire.sources import Source
from recallq_workers.readers import chatgpt, claude, slack, whatsapp
from recallq_workers.readers.chats import Record
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.file import File, invalid
from recallq_workers.readers.package import open_package

_CONVERSATIONS = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_WHATSAPP = re.compile(r"(?:^|/)(?:_chat|[^/]*whatsapp[^/]*)\.txt$", re.IGNORECASE)


def read(file: File) -> list[Source]:
    with open_package(file) as archive:
        paths = sorted(path for path in archive.namelist() if not path.startswith("__MACOSX"))
        records: list[Any] = []
        for path in filter(_CONVERSATIONS.search, paths):
            listed = json.loads(_text(file, archive.read(path)))
            records += listed if isinstance(listed, list) else []
        if is_assistant_export(records):
            return assistant_conversations(file, records)
        chats = list(filter(_WHATSAPP.search, paths))
        if len(chats) == 1 and whatsapp.is_chat(chats[0], text := _text(file, archive.read(chats[0]))):
            return whatsapp.conversations(file, text)
    return slack.read(file)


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
