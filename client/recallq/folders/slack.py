"""An unpacked Slack export keeps people's names in one file and their messages in others, which are read singly."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

USER_LISTS = ("org_users.json", "users.json")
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
