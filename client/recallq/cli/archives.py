"""`recallq export` and `recallq import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.erase import counted
from recallq.cli.failure import Exit, Failure
from recallq.cli.saving import write_privately
from recallq.cli.terminal import print_json, say
from recallq.connection import DEFAULT_BRAIN

app = Commands()


@app.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(dir_okay=False, allow_dash=True, help="Where to write it (BRAIN.jsonl.gz), or - for a pipe."),
    ] = None,
    force: options.Force = False,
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


@app.command("import")
def import_archive(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="What `recallq export` wrote, or - to read it.")],
    client: options.BrainClient,
    revive: options.Revive = False,
    as_json: options.Json = False,
) -> None:
    """Fill a new or empty brain from an archive."""
    imported = client.import_archive(file, revive=revive)
    if as_json:
        print_json(imported)
        return
    counts = f"sources: {imported.sources:,}, claims: {imported.claims:,}, snapshots: {imported.snapshots:,}"
    say(f"Imported into {client.brain}; {counts}.")
    if erased := counted(imported.erased):
        say(f"What has been erased since was left out{erased}. To bring it back, import with --revive.")
    if imported.embedded:
        say(f"Texts that were embedded anew, as the archive's vectors did not fit: {imported.embedded:,}.")
