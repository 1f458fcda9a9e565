"""`recallq backup` and `recallq restore`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from recallq.cli.erase import counted
from recallq.cli.options import Force, Home, Revive
from recallq.cli.saving import write_privately
from recallq.cli.terminal import note
from recallq.connection import default_home


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Where to write it.")],
    force: Force = False,
    home: Home = None,
) -> None:
    """Write every brain and token to one file, whether or not recallq is running.

    The file holds no token in clear, but its text is not encrypted, so keep it private.
    """
    from recallq_deploy.backups import back_up

    write_privately(file, lambda out: back_up(home or default_home(), out), force=force)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="What `recallq backup` wrote.")],
    erasures: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, help="A newer log: what `recallq erase log` saved, a later backup, or a home folder."
        ),
    ] = None,
    revive: Revive = False,
    home: Home = None,
) -> None:
    """Fill a new home folder from a backup. A home that holds data is never overwritten.

    What was erased or revoked later is taken out again, by the log in the backup's own home if that is still there.
    """
    from recallq_deploy import backups

    home = home or default_home()
    replayed = backups.restore(file, home, erasures or (), revive=revive)
    for place, counts in replayed.items():
        note(f"Replayed the erasures and revocations of {place}{counted(counts.items()) or ' (none applied)'}.")
    if not replayed:
        note(
            "Warning: no newer log was found, so whatever was erased or revoked after this backup is back. "
            "If you have one, restore again with --erasures."
        )
    note(f"Restored, with a new admin token. Start it with `recallq up --home {shlex.quote(str(home))}`.")
