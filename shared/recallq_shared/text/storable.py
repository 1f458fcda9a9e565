"""PostgreSQL cannot store a NUL, and UTF-8 has no lone surrogates. Each becomes U+FFFD."""

import re
from collections.abc import Callable
from typing import Any

Path = tuple[str | int, ...]

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: Any, report: Callable[[Path, int], object] | None = None, path: Path = ()) -> Any:
    """A copy of a string, or of lists and dicts of them, that can be stored.

    `report` is called with the path of each string that was changed, and the number of characters replaced.
    """
    if isinstance(value, str):
        mended, count = _UNSTORABLE.subn("\ufffd", value)
        if count and report:
            report(path, count)
        return mended
    if isinstance(value, list | tuple):
        return type(value)(storable(item, report, (*path, place)) for place, item in enumerate(value))
    if isinstance(value, dict):
        return {
            (key := storable(name, report, path)): storable(item, report, (*path, key)) for name, item in value.items()
        }
    return value
