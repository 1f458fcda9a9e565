"""`recallq mcp`."""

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
    home: options.Home = None,
) -> None:
    """Serve the tools to an MCP host, on standard input and output. Every call is held to the scope given here."""
    scope = options.scope_of(project, user_id, agent_id, session_id, environment, repositories, areas)
    address = {"brain": brain, "operation": operation, "for_all": options.dimensions(for_all), **scope.model_dump()}
    connection = find_connection(home=home)

    import asyncio

    from recallq.cli.mcp.proxy import relay

    asyncio.run(relay(connection, address))
