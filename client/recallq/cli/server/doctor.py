"""`recallq doctor`."""

import os
from pathlib import Path

import typer

from recallq.cli.failure import Exit, Failure
from recallq.cli.options import Home
from recallq.cli.terminal import console, line
from recallq.connection import default_home

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor(home: Home = None) -> None:
    """Check the database, Redis, the workers and the model, and say how to mend what is wrong.

    It examines the servers that the environment names, or else those of `recallq up`.
    """
    from recallq_deploy.doctor import examine

    failed = False
    for finding in examine(_point_at_local_servers(home or default_home())):
        failed |= finding.verdict == "failed"
        console().print(f"{finding.verdict:8}", style=_STYLES[finding.verdict], end="")
        console().print(f"{finding.subject:17}{line(finding.message)}", soft_wrap=True)
    if failed:
        raise typer.Exit(Exit.FAILED)


def _point_at_local_servers(path: Path) -> Path | None:
    """Fill in the URLs that the environment lacks from `recallq up`, and return its data folder if that was done."""
    from recallq_deploy import home
    from recallq_deploy.local import own_server_urls

    local = home.Home(path.resolve())
    urls = own_server_urls(local)
    if urls and local.is_in_use():
        os.environ.update(urls)
        return local.data
    if len(urls) == 2:
        raise Failure(
            f"recallq is not running in {local.path}. Start it with `recallq up`; "
            "or, to examine a fleet, set RECALLQ_DATABASE_URL and RECALLQ_REDIS_URL.",
            Exit.NO_SERVICE,
        )
    return None
