"""Slack exports, zipped or not: a conversation for each channel and day."""

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zipfile import ZipInfo

from recallq.folders.slack import USER_LISTS, names_in, private_files
from recallq.wire.sources import Message, Source
from recallq_workers.readers.chats import Record
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import Empty, ExportedChat, File, Refusal
from recallq_workers.readers.package import open_package
from recallq_workers.readers.slack_messages import message_text

_DAY = re.compile(r"(?:^|/)([^/]+/\d{4}-\d\d-\d\d)\.json$")
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_NOTICES = {"channel_join", "channel_leave", "group_join", "group_leave"}
_UTF8_FLAG = 0x800


def read(file: File) -> list[Source]:
    with open_package(file) as archive:
        members = {_path(member): member for member in archive.infolist() if not member.filename.startswith("__MACOSX")}
        days = [day for path in sorted(members) if (day := _DAY.search(path))]
        lists = [path for path in members if PurePosixPath(path).name in (*USER_LISTS, "channels.json")]
        if not (days and lists):
            raise Refusal("unsupported_format", "is an archive, and not a chat export; unpack it and add the folder")
        names = {key: name for path in lists for key, name in names_in(json.loads(archive.read(members[path]))).items()}
        # In Enterprise Grid, each workspace has its own #general.
        repeated = {path for path, count in Counter(day[1] for day in days).items() if count > 1}
        private = private_files(members, lambda path: archive.read(members[path]) if path in members else None)
        sources: list[Source] = []
        for day in days:
            try:
                records = json.loads(archive.read(members[day.string]))
            except ValueError:
                file.warn(f"{day.string} is not valid JSON, and was left out")
                continue
            key = day.string.removesuffix(".json") if day[1] in repeated else day[1]
            if source := conversation(file, f"{file.name}#{key}", day[1], records, names):
                source.private = day.string in private
                sources.append(source)
    if not sources:
        raise Empty
    return sources


def _path(member: ZipInfo) -> str:
    """Slack writes names in UTF-8 without saying so, and then they are taken for code page 437."""
    with suppress(UnicodeError):
        if not member.flag_bits & _UTF8_FLAG:
            return unicodedata.normalize("NFC", member.filename.encode("cp437").decode())
    return member.filename


def is_day(records: Sequence[Record]) -> bool:
    return all("ts" in record for record in records) and any(record.get("type") == "message" for record in records)


def is_directory(file: File, records: Sequence[Record]) -> bool:
    """The export's list of users, of channels or of direct messages."""
    of_chats = {"members"} if file.stem in ("dms", "mpims") else {"members", "is_archived"}
    return all({"team_id", "profile"} <= record.keys() or of_chats <= record.keys() for record in records)


def conversation(
    file: File, source_id: str, path: str, records: Sequence[Record], known: Mapping[str, str]
) -> ExportedChat | None:
    """`path` ends with the channel and the day. `known` has the names of users and channels, by their IDs."""
    own = names_in([{"id": record.get("user"), "profile": record.get("user_profile")} for record in records])

    def name_of(key: str) -> str:
        if key not in known and key not in own and re.fullmatch(r"[UW][A-Z\d]+", key):
            file.warn("names some people only by their Slack IDs; add the whole export, with its list of users")
        return known.get(key) or own.get(key) or key

    def spell(reference: re.Match[str]) -> str:
        mark, target, shown = reference.groups()
        if not mark:
            return f"[{shown}]({target})" if shown else target
        return ("#" if mark == "#" else "@") + (shown or name_of(target)).removeprefix("@")

    def speaker(record: Record) -> str | None:
        user = record.get("user") or (record.get("comment") or {}).get("user")
        bot = record.get("username") or (record.get("bot_profile") or {}).get("name")
        return label(bot if bot and (record.get("bot_id") or not user) else user and name_of(user))

    messages = {}
    for entry in sorted((record for record in records if "ts" in record), key=lambda record: float(record["ts"])):
        record = {**entry, **entry["message"]} if isinstance(entry.get("message"), dict) else entry  # an edit
        if record.get("subtype") not in _NOTICES and (text := message_text(file, record)):
            messages[record["ts"]] = Message(
                id=str(record["ts"]),
                speaker=speaker(record),
                text=html.unescape(_REFERENCE.sub(spell, text)),
                occurred_at=datetime.fromtimestamp(int(float(record["ts"])), UTC),
                metadata={"edited": str(edited)} if (edited := (record.get("edited") or {}).get("ts")) else {},
            )
    if not messages:
        return None
    channel, said = PurePosixPath(path).parent.name, list(messages.values())
    title = label(channel and f"#{channel}")
    return ExportedChat(app="Slack", id=source_id, title=title, occurred_at=said[0].occurred_at, messages=said)
