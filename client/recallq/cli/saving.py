"""Writing a file that holds private data."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import note


def write_privately(file: Path, write: Callable[[IO[bytes]], object], *, force: bool) -> None:
    """The file takes its name only once it is whole, and only its owner can read it."""
    if file.exists() and not (force and file.is_file()):
        raise Failure(f"{file} exists. Name another file, or add --force to replace a file.", Exit.BAD_INPUT)
    if not file.parent.is_dir():
        raise Failure(f"There is no folder {file.parent}.", Exit.BAD_INPUT)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".recallq-") as folder:
        partial = Path(folder, "export")
        partial.touch(0o600)
        with partial.open("wb") as out:
            write(out)
            out.flush()
            os.fsync(out.fileno())
        partial.replace(file)
    note(f"Wrote {file} ({file.stat().st_size:,} bytes).")
