"""Slack exports, zipped or not: a conversation for each channel and day."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath

from recallq.wire.sources import Message, Source
from recallq_workers.ingest.readers.chats import Record
from recallq_workers.ingest.readers.draft import label
from recallq_workers.ingest.readers.file import Empty, File, Refusal
from recallq_workers.ingest.readers.package import open_package

_DAY = re.compile(r"(?:^|/)([^/]+/\d{4}-\d\d-\d\d)\.json$")
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_NOTICES = {"channel_join", "channel_leave", "group_join", "group_leave"}


def read(file: File) -> list[Source]:
    with open_package(file) as archive:
        paths = sorted(path for path in archive.namelist() if not path.startswith("__MACOSX"))
        days = [day for path in paths if (day := _DAY.search(path))]
        lists = [path for path in paths if PurePosixPath(path).name == "users.json"]
        if not (days and lists):
            raise Refusal("unsupported_format", "is an archive, and not a Slack export; unpack it and add the folder")
        names = {
            user["id"]: _name(user.get("profile", {})) or user.get("name")
            for user in json.loads(archive.read(lists[0]))
        }
        found = (
            conversation(f"{file.name}#{day[1]}", day[1], json.loads(archive.read(day.string)), names) for day in days
        )
        sources = [source for source in found if source]
    if not sources:
        raise Empty
    return sources


def is_day(records: Sequence[Record]) -> bool:
    return all(record.get("type") == "message" and "ts" in record for record in records)


def is_directory(records: Sequence[Record]) -> bool:
    """The export's list of users or of channels."""
    return all(
        {"team_id", "profile"} <= record.keys() or {"members", "is_archived"} <= record.keys() for record in records
    )


def conversation(
    source_id: str, path: str, records: Sequence[Record], users: Mapping[str, str | None]
) -> Source | None:
    """`path` ends with the channel and the day."""
    names = {record.get("user"): _name(record["user_profile"]) for record in records if record.get("user_profile")}

    def name_of(user: str) -> str:
        return users.get(user) or names.get(user) or user

    def spell(reference: re.Match[str]) -> str:
        mark, target, shown = reference.groups()
        if not mark:
            return f"[{shown}]({target})" if shown else target
        return ("#" if mark == "#" else "@") + (shown or name_of(target)).removeprefix("@")

    messages = {
        record["ts"]: Message(
            id=str(record["ts"]),
            speaker=label(name_of(record["user"]) if record.get("user") else record.get("username")),
            text=html.unescape(_REFERENCE.sub(spell, record["text"])),
            occurred_at=datetime.fromtimestamp(int(float(record["ts"])), UTC),
        )
        for record in sorted(records, key=lambda record: float(record["ts"]))
        if (record.get("text") or "").strip() and record.get("subtype") not in _NOTICES
    }
    if not messages:
        return None
    channel, said = PurePosixPath(path).parent.name, list(messages.values())
    return Source(id=source_id, title=label(channel and f"#{channel}"), occurred_at=said[0].occurred_at, messages=said)


def _name(profile: Record) -> str | None:
    return profile.get("real_name") or profile.get("display_name") or None
