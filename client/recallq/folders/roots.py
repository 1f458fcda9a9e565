"""The paths that a user names, and the ID that each of their files gets."""

import hashlib
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from typing_extensions import Self

from recallq.folders.secrets import secret_name
from recallq.folders.walking import Found, Skipped, SkipReason, walk
from recallq.wire.files import format_of

_NOT_IN_AN_ID = re.compile(r"[\x00-\x1f\x7f\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Root:
    """A folder; or one file, which has the ID that it would have if its folder were added."""

    path: Path
    name: str
    is_folder: bool
    top: Path | None = None
    """The folder above that was added, if this is a part of one."""

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> Self:
        # The name is the one that the user knows, even if that is a link's.
        path = path.resolve() if ".." in path.parts else path.absolute()
        is_folder = path.is_dir()
        return cls(path, name or (path if is_folder else path.parent).name or "root", is_folder)

    @property
    def folder(self) -> Path:
        return self.path if self.is_folder else self.path.parent

    @property
    def mark(self) -> str:
        """Tells its folder from others of the same name, without telling the service where it is."""
        return hashlib.sha256(os.fsencode((self.top or self.folder).resolve())).hexdigest()[:32]

    def as_parts(self) -> Iterator[Self]:
        """Yield it as a part of each folder above it, nearest first, unless the user gave it another name."""
        for top in self.folder.parents if self.name == self.folder.name else ():
            if top.name:
                yield replace(self, name=self.folder.relative_to(top.parent).as_posix(), top=top)

    @property
    def prefix(self) -> str:
        """What the IDs of all its files start with."""
        return self.id_of("" if self.is_folder else self.path.name)

    def id_of(self, relative: str) -> str:
        """The same on every system: macOS keeps accents apart from their letters, and Linux allows any byte."""
        name = unicodedata.normalize("NFC", f"{self.name}/{relative}")
        return _NOT_IN_AN_ID.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)

    def entries(self) -> Iterator[Found | Skipped]:
        if self.is_folder:
            yield from walk(self.path)
        elif secret_name(self.path.name):
            yield Skipped(self.path.name, SkipReason.SECRET)
        elif self.path.is_file():
            yield Found(self.path, self.path.name, self.path.stat().st_size)
        elif self.path.exists():
            yield Skipped(self.path.name, SkipReason.SPECIAL)

    def wants(self, file: Found, include: Sequence[str]) -> bool:
        """A file that is named, or matches a pattern, is read as text if its format is unknown."""
        if not self.is_folder or any(fnmatch(file.relative, glob) or fnmatch(file.path.name, glob) for glob in include):
            return True
        kind = format_of(file.relative)
        return _is_chat_export(file.path) if kind == "ZIP" else kind is not None


_OF_EXPORTS = (
    *("users.json", "conversations.json", "conversations-[0-9]*.json", "Conversations_*.zip"),
    *("_chat.txt", "*WhatsApp*.txt", "message_[0-9]*.json"),
)
_OF_MESSAGING_APPS = re.compile(rb'"(?:threadName|date_unixtime|text_entities|personal_information)"')


def _is_chat_export(path: Path) -> bool:
    """Slack's, ChatGPT's, Claude's, WhatsApp's, Telegram's or Messenger's."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if any(fnmatch(PurePosixPath(name).name, glob) for name in names for glob in _OF_EXPORTS):
                return True
            # Other programs write a `result.json` too, and Messenger names an encrypted chat's file after the chat.
            for name in [name for name in names if name.endswith(".json")][:20]:
                with archive.open(name) as member:
                    if _OF_MESSAGING_APPS.search(member.read(100_000)):
                        return True
            return False
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError, EOFError, zlib.error):
        return False
