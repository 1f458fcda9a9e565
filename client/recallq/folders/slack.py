"""A Slack export keeps people's names, and which chats are private, apart from the files that hold the messages."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

USER_LISTS = ("org_users.json", "users.json")
_PRIVATE_LISTS = ("groups.json", "dms.json", "mpims.json")
_PRIVATE_FOLDER = re.compile(r"mpdm-.+|D(?=.*\d)[A-Z\d]{8,}")
"""How Slack names direct messages, which shows them for what they are even without their lists."""
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MENTION = re.compile(r"<@(\w+)>")


def names_in(listed: list[Any]) -> dict[str, str]:
    """From a list of users or of channels, by ID."""
    names = {}
    for entry in listed:
        profile = entry.get("profile") or {}
        name = profile.get("real_name") or profile.get("display_name") or entry.get("real_name") or entry.get("name")
        if name and entry.get("id"):
            names[entry["id"]] = str(name)
    return names


def private_files(paths: Iterable[str], read: Callable[[str], bytes | None]) -> set[str]:
    """Of these paths, the days of private channels and direct messages, and the lists that name those.

    `read` gives the content of a path, or None if there is no such file.
    """
    private = set()

    @cache
    def folders_of(export: PurePosixPath) -> Collection[object] | None:
        """None if a list cannot be read, so that any folder may be private."""
        folders = set()
        for name in ("channels.json", *_PRIVATE_LISTS):
            try:
                if (data := read(path := str(export / name))) is None:
                    continue
                listed = [chat for chat in json.loads(data) if name in _PRIVATE_LISTS or chat.get("is_private")]
                folders |= {chat.get(key) for chat in listed for key in ("id", "name")}
            except (OSError, ValueError, TypeError, AttributeError):
                return None
            private.update([path] if name in _PRIVATE_LISTS else [])
        return folders

    for path in paths:
        day = PurePosixPath(path)
        if _DAY.fullmatch(day.name):
            folders, folder = folders_of(day.parent.parent), unicodedata.normalize("NFC", day.parent.name)
            if folders is None or folder in folders or _PRIVATE_FOLDER.fullmatch(folder):
                private.add(path)
    return private


def with_names(path: Path, data: bytes) -> bytes:
    """A day of an export with its speakers and mentions named, in Slack's own notation. Any other file as it is."""
    if not _DAY.fullmatch(path.name):
        return data
    with suppress(OSError, ValueError, TypeError, AttributeError):  # the service says what is wrong with the day
        export = path.absolute().parent.parent
        # In Enterprise Grid, the list is above `teams/WORKSPACE`.
        folders = [export.parent.parent, export] if export.parent.name == "teams" else [export]
        lists = [folder / name for folder in folders for name in USER_LISTS if (folder / name).is_file()]
        names = _names(tuple((each, each.stat().st_mtime_ns) for each in lists))
        records = json.loads(data) if names else []
        if records and all("ts" in record for record in records):
            for record in records:
                if record.get("user") in names:
                    record["user_profile"] = {"real_name": names[record["user"]]}

            def named(mention: re.Match[str]) -> str:
                return f"<@{mention[1]}|{json.dumps(names[mention[1]])[1:-1]}>" if mention[1] in names else mention[0]

            return _MENTION.sub(named, json.dumps(records)).encode()
    return data


@lru_cache(maxsize=4)
def _names(lists: tuple[tuple[Path, int], ...]) -> dict[str, str]:
    """Each list comes with the time of its last change, so that a new export is read anew."""
    return {key: name for path, _ in lists for key, name in names_in(json.loads(path.read_bytes())).items()}
