"""What every reader is given, and how it declines."""

import time
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from pydantic import ValidationError

from recallq.wire.files import RefusalCode
from recallq.wire.sources import Source

MAX_WARNINGS = 10
App = Literal["ChatGPT", "Claude", "Slack", "WhatsApp", "Telegram", "Messenger"]
THREADED_APPS: tuple[App, ...] = ("Telegram", "Messenger")
"""Their chats and messages have IDs, and an export may hold any stretch of a chat."""


class Refusal(Exception):
    """The file gives no sources. `detail` follows its name, and says why and what to do."""

    def __init__(self, code: RefusalCode, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Encrypted(Refusal):
    def __init__(self) -> None:
        super().__init__("encrypted_file", "is protected by a password; save a copy without one")


class Empty(Refusal):
    def __init__(self) -> None:
        super().__init__("empty_file", "holds no text")


class ExportedChat(Source):
    """A conversation that a later export may hold again, whole or in part."""

    app: App
    private: bool = False


@dataclass(slots=True)
class File:
    name: str
    """Its ID: a path with forward slashes."""
    data: bytes
    warnings: list[str] = field(default_factory=list)
    depth: int = 0
    """How many other files it lies inside, as an attachment does."""
    began: float = field(default_factory=time.monotonic, compare=False)
    """When the reading of the outermost of them began."""
    began_cpu: float = field(default_factory=time.process_time, compare=False)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def warn(self, warning: str) -> None:
        """Say that something was guessed or left out."""
        if warning not in self.warnings and len(self.warnings) <= MAX_WARNINGS:
            self.warnings.append(warning if len(self.warnings) < MAX_WARNINGS else "has more warnings than these")

    def left_out(self, things: str) -> None:
        self.warn(f"its {things} were not read")


def listed(numbers: list[int]) -> str:
    """The first ten, for a warning."""
    return ", ".join(map(str, numbers[:10])) + ", ..." * (len(numbers) > 10)


def invalid(error: ValidationError, place: str) -> Refusal:
    """Names the field at fault, and not its value."""
    first = error.errors()[0]
    field_name = ".".join(map(str, first["loc"]))
    detail = f"{place}{f', `{field_name}`' if field_name else ''}: {first['msg'].removeprefix('Value error, ')}"
    return Refusal("limit_exceeded" if first["type"] in ("limit_exceeded", "too_long") else "broken_file", detail)
