"""The text files of a revision or of a folder, and what was left out."""

import codecs
import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec
from pydantic import TypeAdapter, ValidationError

from recallq.code.git import Commit, Entry, Git, GitError
from recallq.decoding import decode
from recallq.folders.secrets import secret_in, secret_name
from recallq.folders.walking import Found, SkipReason, walk
from recallq.wire.code import FilePath, LeftOut

MAX_FILE_BYTES = 1024 * 1024
"""People do not write files larger than this; programs do."""

_GENERATED = re.compile(
    r"(^|/)(node_modules/|(package-lock\.json|pnpm-lock\.yaml|go\.sum)$)|\.(lock|min\.js|min\.css|js\.map|ts\.map)$"
)
_PATH: TypeAdapter[str] = TypeAdapter(FilePath)


class UnreadableRepository(Exception):
    """Its message says why, and what to do."""


@dataclass(slots=True)
class Contents:
    revision: str = ""
    committed_at: datetime | None = None
    """None for a folder."""
    texts: dict[str, str] = field(default_factory=dict)
    skipped: list[LeftOut] = field(default_factory=list)

    def skip(self, path: str, reason: str) -> None:
        shown = "".join(character if character.isprintable() else "\ufffd" for character in path)
        self.skipped.append(LeftOut(path=shown[:500], reason=reason))

    def wants(self, path: str, size: int) -> bool:
        if objection := _objection(path, size):
            self.skip(path, objection)
        return not objection

    def add(self, path: str, data: bytes) -> None:
        if secret := secret_in(data):
            self.skip(path, f"{SkipReason.SECRET}: it holds {secret}")
        elif (text := _decoded(data)) is None:
            self.skip(path, "not text")
        elif text.removeprefix("\ufeff").strip():
            self.texts[path] = text
        elif PurePosixPath(path).name == "__init__.py":
            self.texts[path] = ""  # It has no facts, but it makes its folder a package.


def read(folder: Path, revision: str | None = None, *, working_tree: bool = False) -> Contents:
    """The revision, else `HEAD`; or the files on disk, if that is asked for or none of them is committed."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise UnreadableRepository(f"{folder} is not a folder. Name the repository's folder.")
    if revision and working_tree:
        raise UnreadableRepository("Ask for either a revision or the working tree, not both.")
    bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    if not working_tree and (bare or any((above / ".git").exists() for above in (folder, *folder.parents))):
        git = Git(folder)
        try:
            if (commit := git.commit(revision or "HEAD")) and (entries := git.entries(commit)):
                return _read_commit(git, commit, entries)
        except GitError as error:
            advice = "To publish the files on disk instead, ask for the working tree."
            raise UnreadableRepository(f"Git cannot read {folder}: {error}. {advice}") from error
    if revision:
        raise UnreadableRepository(f"{folder} has no Git revision {revision!r} with files in it. See `git log`.")
    return _read_folder(folder)


def _read_commit(git: Git, commit: Commit, entries: list[Entry]) -> Contents:
    contents, wanted = Contents(commit.id, commit.time), []
    own_rules = git.contents(entry for entry in entries if entry.path == ".recallqignore")
    try:
        ignored = GitIgnoreSpec.from_lines(line for _, data in own_rules for line in (_decoded(data) or "").split("\n"))
    except ValueError as error:
        raise UnreadableRepository(f"Mend the committed .recallqignore: {error}") from error
    for entry in entries:
        if entry.is_link or entry.is_submodule:
            contents.skip(
                entry.path, SkipReason.LINK if entry.is_link else "a submodule: add it as a repository of its own"
            )
        elif not ignored.match_file(entry.path) and contents.wants(entry.path, entry.size):
            wanted.append(entry)
    for entry, data in git.contents(wanted):
        contents.add(entry.path, data)
    return contents


def _read_folder(folder: Path) -> Contents:
    contents = Contents()
    for entry in walk(folder):
        if not isinstance(entry, Found):
            if entry.why not in {SkipReason.IGNORED, SkipReason.INSTALLED} and entry.relative != ".git":
                contents.skip(entry.relative, entry.why)
        elif contents.wants(entry.relative, entry.size):
            try:
                contents.add(entry.relative, entry.path.read_bytes())
            except OSError as error:
                contents.skip(entry.relative, f"{SkipReason.UNREADABLE}: {error.strerror}")
    digest = hashlib.sha256()
    for path, text in sorted(contents.texts.items()):
        digest.update(f"{path}\0{text}\0".encode())
    contents.revision = f"folder-{digest.hexdigest()[:12]}"
    return contents


def _objection(path: str, size: int) -> str | None:
    try:
        _PATH.validate_python(path)
    except ValidationError:
        return "its path is too long, or is not plain text"
    if secret_name(PurePosixPath(path).name):
        return SkipReason.SECRET
    if _GENERATED.search(path):
        return SkipReason.INSTALLED
    return f"larger than {MAX_FILE_BYTES // 1024**2} MiB" if size > MAX_FILE_BYTES else None


def _decoded(data: bytes) -> str | None:
    """UTF-8 is kept byte for byte, with its mark if it has one, so that a quoted span is a span of the file."""
    decoded = decode(data)
    return None if decoded is None else "\ufeff" * data.startswith(codecs.BOM_UTF8) + decoded.text
