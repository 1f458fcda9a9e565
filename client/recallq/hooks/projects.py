"""The project that a working directory belongs to: its Git repository, or else that folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

from recallq.atomic_files import replace_file
from recallq.hooks.saved import digest

PROJECT_FILE = "recallq-project"
"""In a repository's `.git`. It keeps the project's name when the folder moves, or gets a remote."""


def project_of(folder: Path) -> str:
    folder = Path(os.path.realpath(folder))
    git = _git_folder(folder)
    if git is None:
        return _name(folder, None)
    if kept := _text(git / PROJECT_FILE):
        return kept
    # In containers, many repositories have one path.
    remote = re.search(r"^[ \t]*url[ \t]*=(.*)", _text(git / "config"), re.MULTILINE)
    name = _name(git.parent if git.name == ".git" else git, remote[1].strip() if remote else None)
    with suppress(OSError):
        replace_file(git / PROJECT_FILE, f"{name}\n".encode(), 0o644)
    return name


def _name(root: Path, remote: str | None) -> str:
    return re.sub(r"[^\w.-]+", "-", root.name)[:60].lstrip(".-") + "-" + digest(str(root), remote)[:12]


def _git_folder(folder: Path) -> Path | None:
    """The one that all the repository's worktrees share."""
    home = Path(os.path.realpath(Path.home()))
    for root in (folder, *folder.parents):
        if root == home != folder:  # a repository of dotfiles does not make one project of all that is below it
            break
        if _text(root / ".git/HEAD"):
            return root / ".git"
        if link := _text(root / ".git"):
            own = root / link.removeprefix("gitdir: ")
            return Path(os.path.realpath(own / _text(own / "commondir")))
    return None


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
