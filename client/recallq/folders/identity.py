"""Whether the files that a brain holds under a folder's name came from this folder, or from another of that name."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path

from recallq.wire.files import StoredFile


class Recognised(Enum):
    SAME = auto()
    MOVED = auto()
    """They came from another path, but each is here too, so nothing is lost if this folder takes them over."""
    ANOTHER = auto()


def recognise(
    held: Mapping[str, StoredFile], mark: str, present: Mapping[str, Path], digest: Callable[[Path], str | None]
) -> Recognised:
    def is_here(file: StoredFile) -> bool:
        return file.name in present and digest(present[file.name]) == file.sent_digest

    if not held or any(file.folder == mark for file in held.values()):
        return Recognised.SAME
    if marked := [file for file in held.values() if file.folder]:
        return Recognised.MOVED if all(map(is_here, marked)) else Recognised.ANOTHER
    # They were uploaded with no mark, so only their names and contents can tell.
    shared = [file for file in held.values() if file.name in present]
    if not present or 2 * len(shared) > len(held) or (shared and 2 * sum(map(is_here, shared)) >= len(shared)):
        return Recognised.SAME
    return Recognised.ANOTHER
