"""`recallq export` and `recallq import`."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Annotated

import typer

from recallq.cli import options
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import note, print_json, say
from recallq.connection import DEFAULT_BRAIN

app = typer.Typer()


@app.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(dir_okay=False, allow_dash=True, help="Where to write it (BRAIN.jsonl.gz), or - for a pipe."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", "-f", help="Replace the file if it exists.")] = False,
    brain: options.Brain = DEFAULT_BRAIN,
    home: options.Home = None,
) -> None:
    """Write a whole brain to an archive, with its history and vectors."""
    file = file or Path(f"{brain}.jsonl.gz")
    with options.connect(brain, home) as client:
        if str(file) == "-":
            if sys.stdout.isatty():
                raise Failure("An archive is not for a terminal. Name a file, or pipe it.", Exit.BAD_INPUT)
            client.export_archive(sys.stdout.buffer)
            return
        write_privately(file, client.export_archive, force=force)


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


@app.command("import")
def import_archive(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="What `recallq export` wrote, or - to read it.")],
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Fill a new or empty brain from an archive."""
    with options.connect(brain, home) as client:
        imported = client.import_archive(file)
    if as_json:
        print_json(imported)
        return
    counts = f"sources: {imported.sources:,}, claims: {imported.claims:,}, snapshots: {imported.snapshots:,}"
    say(f"Imported into {brain}; {counts}.")
    if imported.embedded:
        say(f"Texts that were embedded anew, as the archive's vectors did not fit: {imported.embedded:,}.")
