"""`recallq task`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.terminal import print_list, print_record, say
from recallq.connection import DEFAULT_BRAIN

app = typer.Typer(name="task", help="Keep the default scope of a piece of work.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(help="The task's ID, which you choose.")]


@app.command("set")
def set_task(
    id: Id,
    project: options.Project = None,
    user_id: options.UserId = None,
    agent_id: options.AgentId = None,
    session_id: options.SessionId = None,
    environment: options.Environment = None,
    repositories: options.Repositories = None,
    areas: options.Areas = None,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Create a task, or replace its scope. Operations that have begun keep theirs."""
    scope = options.scope_of(project, user_id, agent_id, session_id, environment, repositories, areas)
    with options.connect(brain, home) as client:
        print_record(client.set_task(id, scope), as_json)


@app.command("list")
def list_tasks(brain: options.Brain = DEFAULT_BRAIN, as_json: options.Json = False, home: options.Home = None) -> None:
    """List the tasks."""
    with options.connect(brain, home) as client:
        print_list(client.tasks(**options.ANY_SCOPE), ("id", "scope", "updated_at"), as_json, "There are no tasks.")


@app.command()
def show(
    id: Id, brain: options.Brain = DEFAULT_BRAIN, as_json: options.Json = False, home: options.Home = None
) -> None:
    """Show a task."""
    with options.connect(brain, home) as client:
        print_record(client.task(id, **options.ANY_SCOPE), as_json)


@app.command()
def delete(id: Id, brain: options.Brain = DEFAULT_BRAIN, home: options.Home = None) -> None:
    """Delete a task. Its operations go on."""
    with options.connect(brain, home) as client:
        client.delete_task(id, **options.ANY_SCOPE)
    say(f"Deleted {id}.")
