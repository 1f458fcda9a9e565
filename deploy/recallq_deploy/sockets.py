"""Short, plain paths for Unix sockets that lie in folders with long or odd names."""

import hashlib
import os
import re
import stat
from pathlib import Path

from recallq_deploy.errors import StackError

# A socket's path holds 103 bytes on macOS and 107 on Linux; the rest is for the names inside the folder.
# Plain characters pass unchanged through the URL parsers of libpq, redis-py and Kombu.
_USABLE = re.compile(r"[A-Za-z0-9_./-]{1,72}")


def short_path(folder: Path) -> Path:
    """The name under which clients reach the sockets in `folder`: its own, or else that of a private link to it."""
    if _USABLE.fullmatch(str(folder)):
        return folder
    return Path("/tmp") / f"recallq-{os.geteuid()}" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def link(folder: Path) -> None:
    """Make `short_path(folder)` exist. Cheap enough to repeat, which is needed because /tmp gets cleaned."""
    short = short_path(folder)
    if short == folder:
        return
    short.parent.mkdir(mode=0o700, exist_ok=True)
    found = short.parent.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise StackError(f"{short.parent} is not a private folder of yours. Remove it, or choose a shorter --home.")
    if not short.is_symlink():
        short.symlink_to(folder)


def unlink(folder: Path) -> None:
    if (short := short_path(folder)) != folder:
        short.unlink(missing_ok=True)
