"""`recallq up`."""

import contextlib
import sys
from typing import Annotated

import typer

from recallq.cli.options import Home
from recallq.cli.terminal import note, print_fields
from recallq.connection import DEFAULT_PORT, default_home


def up(
    home: Home = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 takes a free one.")
    ] = DEFAULT_PORT,
    new_admin_token: Annotated[
        bool, typer.Option("--new-admin-token", help="Change the admin token. The old one and its sessions end.")
    ] = False,
) -> None:
    """Run the whole system on this machine, until Ctrl-C.

    The first start downloads PostgreSQL, Redis and the embedding model. To use servers of your own,
    set RECALLQ_DATABASE_URL and RECALLQ_REDIS_URL.
    """
    from recallq_deploy.local import running

    with (
        contextlib.suppress(KeyboardInterrupt),
        running(home or default_home(), port, note, new_admin_token=new_admin_token) as system,
    ):
        url = system.connection.url
        print("recallq is ready. Ctrl-C stops it.\n")
        print_fields(
            [
                ("Sign in", system.sign_in_link()),
                ("API", url),
                ("Dashboard", f"{url}/admin"),
                ("MCP", f"{url}/mcp"),
                ("Token", f"in {system.home.connection}"),
                ("Logs", system.home.logs),
            ]
        )
        print('\nIn another terminal: `recallq add FOLDER`, then `recallq ask "QUESTION"`.')
        sys.stdout.flush()
        system.supervise()
