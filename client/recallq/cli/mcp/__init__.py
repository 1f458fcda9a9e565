"""`recallq mcp`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.connection import DEFAULT_BRAIN, find_connection

app = Commands()


@app.command()
def mcp(
    scope: options.WholeScope,
    brain: options.Brain = DEFAULT_BRAIN,
    for_all: options.ForAll = None,
    operation: options.Operation = None,
    history: Annotated[bool, typer.Option("--history", help="Let the model read old versions.")] = False,
    home: options.Home = None,
) -> None:
    """Serve the tools to an MCP host, on standard input and output. Every call is held to the scope given here."""
    address = {"brain": brain, "operation": operation, "history": history, **options.narrowed(scope, for_all)}
    found = find_connection(home=home)

    import asyncio

    from recallq.cli.mcp.proxy import relay
    from recallq.cli.mcp.tokens import least_privileged

    with least_privileged(found, address) as (connection, held):
        asyncio.run(relay(connection, held))
