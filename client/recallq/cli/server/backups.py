"""`recallq backup` and `recallq restore`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from recallq.cli.archives import write_privately
from recallq.cli.options import Home
from recallq.cli.terminal import note
from recallq.connection import default_home


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Where to write it.")],
    force: Annotated[bool, typer.Option("--force", "-f", help="Replace the file if it exists.")] = False,
    home: Home = None,
) -> None:
    """Write every brain and token to one file, whether or not recallq is running.

    The file holds the admin token and is not encrypted, so keep it private.
    """
    from recallq_deploy.backups import back_up

    write_privately(file, lambda out: back_up(home or default_home(), out), force=force)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="What `recallq backup` wrote.")],
    home: Home = None,
) -> None:
    """Fill a new home folder from a backup. A home that holds data is never overwritten."""
    from recallq_deploy import backups

    home = home or default_home()
    backups.restore(file, home)
    note(f"Restored. Start it with `recallq up --home {shlex.quote(str(home))}`.")
