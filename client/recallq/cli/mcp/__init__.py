"""`recallq mcp`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.connection import DEFAULT_BRAIN, find_connection

app = typer.Typer()


@app.command()
def mcp(
    brain: options.Brain = DEFAULT_BRAIN,
    project: options.Project = None,
    user_id: options.UserId = None,
    agent_id: options.AgentId = None,
    session_id: options.SessionId = None,
    environment: options.Environment = None,
    repositories: options.Repositories = None,
    areas: options.Areas = None,
    for_all: options.ForAll = None,
    operation: options.Operation = None,
    history: Annotated[bool, typer.Option("--history", help="Let the model read old versions.")] = False,
    home: options.Home = None,
) -> None:
    """Serve the tools to an MCP host, on standard input and output. Every call is held to the scope given here."""
    scope = options.scope_of(project, user_id, agent_id, session_id, environment, repositories, areas)
    address = {"brain": brain, "operation": operation, "history": history, **options.narrowed(scope, for_all)}
    found = find_connection(home=home)

    import asyncio

    from recallq.cli.mcp.proxy import relay
    from recallq.cli.mcp.tokens import least_privileged

    with least_privileged(found, address) as (connection, held):
        asyncio.run(relay(connection, held))
