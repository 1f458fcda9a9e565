"""`recallq serve`, `worker` and `migrate`: the processes of a fleet, configured by the environment."""

from pathlib import Path
from typing import Annotated

import typer

from recallq.cli.erase import counted
from recallq.cli.options import listed
from recallq.cli.terminal import say
from recallq.connection import DEFAULT_PORT
from recallq.wire.queues import QUEUES


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = DEFAULT_PORT,
) -> None:
    """Run one API process of a fleet.

    It needs RECALLQ_DATABASE_URL and RECALLQ_REDIS_URL. SIGTERM lets the requests in hand finish.
    """
    from recallq_deploy import roles

    roles.serve(host, port)


def worker(
    queues: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help=f"Any of {', '.join(QUEUES)}. By default, all."),
    ] = None,
    concurrency: Annotated[int | None, typer.Option(min=1, max=256, help="How many tasks to run at once.")] = None,
) -> None:
    """Run one worker process of a fleet.

    It needs RECALLQ_DATABASE_URL and RECALLQ_REDIS_URL. SIGTERM lets the tasks in hand finish.
    """
    from recallq_deploy import roles

    roles.work(listed(queues), concurrency)


def migrate(
    erasures: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="After a restore: replay what `recallq erase log` saved."),
    ] = None,
) -> None:
    """Bring the schema of the database at RECALLQ_DATABASE_URL up to date.

    It is safe to run again, and from several machines at once.
    """
    from recallq_deploy import roles

    for name in roles.migrate():
        say(f"Applied {name}")
    say("The schema is up to date.")
    if erasures:
        replayed = counted(roles.replay_erasures(erasures).items())
        say(f"Replayed the erasures and revocations{replayed or ' (none applied)'}.")
