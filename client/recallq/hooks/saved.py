"""The small files in which the hook keeps its place between events. None holds anything that was said."""

import hashlib
import json
from pathlib import Path
from typing import Any

from recallq.atomic_files import replace_file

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
    replace_file(path, json.dumps(value).encode())
