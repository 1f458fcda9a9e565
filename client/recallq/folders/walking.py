"""The files under a folder, and what was passed over."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from recallq.folders.ignores import Ignores
from recallq.folders.secrets import secret_name

INSTALLED_FOLDERS = {"node_modules", "__pycache__", "__MACOSX"}


class SkipReason(str, Enum):
    HIDDEN = "hidden"
    IGNORED = "named in an ignore file"
    SECRET = "looks like a secret"
    PRIVATE = "marked as private; --include-private adds it"
    INSTALLED = "installed or generated"
    LINK = "a symbolic link"
    SPECIAL = "not a regular file"
    UNREADABLE = "cannot be read"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True, slots=True)
class Found:
    path: Path
    relative: str
    """From the root, with forward slashes."""
    size: int


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, or a folder with all that is in it."""

    relative: str
    """Empty for the root itself."""
    why: SkipReason
    detail: str | None = None


def walk(root: Path) -> Iterator[Found | Skipped]:
    """In a steady order. No link is followed: it leads out of the root, or to what is judged under its own name."""
    root = root.resolve()
    try:
        pending = [(root, "", Ignores.above(root))]
    except OSError as error:
        yield _unreadable("", error)
        return
    while pending:
        folder, prefix, ignores = pending.pop()
        try:
            ignores = ignores.entering(folder)
            names = sorted(entry.name for entry in os.scandir(folder))
        except OSError as error:
            yield _unreadable(prefix.removesuffix("/"), error)
            continue
        inner = []
        for name in names:
            path, relative = folder / name, prefix + name
            try:
                status = path.lstat()
                why = _objection(path, status, ignores)
            except FileNotFoundError:
                continue
            except OSError as error:
                yield _unreadable(relative, error)
                continue
            if why:
                yield Skipped(relative, why)
            elif stat.S_ISDIR(status.st_mode):
                inner.append((path, relative + "/", ignores))
            else:
                yield Found(path, relative, status.st_size)
        pending += reversed(inner)


def _objection(path: Path, status: os.stat_result, ignores: Ignores) -> SkipReason | None:
    is_folder = stat.S_ISDIR(status.st_mode)
    if not is_folder and secret_name(path.name):
        return SkipReason.SECRET
    if path.name.startswith((".", "~$")):  # `~$` marks the lock files of Office
        return SkipReason.HIDDEN
    if ignores.cover(path, is_folder):
        return SkipReason.IGNORED
    if stat.S_ISLNK(status.st_mode):
        return SkipReason.LINK
    if is_folder:
        return SkipReason.INSTALLED if path.name in INSTALLED_FOLDERS or (path / "pyvenv.cfg").exists() else None
    return None if stat.S_ISREG(status.st_mode) else SkipReason.SPECIAL


def _unreadable(relative: str, error: OSError) -> Skipped:
    return Skipped(relative, SkipReason.UNREADABLE, error.strerror)
