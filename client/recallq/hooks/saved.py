"""The small files in which the hook keeps its place between events. None holds anything that was said."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

FOLDER = "hooks"
"""In recallq's home."""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def load(path: Path) -> Any:
    """None if the file is missing or damaged: all of them can be made again."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def save(path: Path, value: object) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
    replace(path, json.dumps(value).encode(), 0o600)


def replace(path: Path, data: bytes, mode: int) -> None:
    """No reader sees the file half written."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(data)
    draft.chmod(mode)
    draft.replace(path)
