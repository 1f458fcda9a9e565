"""`recallq task`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.terminal import print_list, print_record, say

app = Commands(name="task", help="Keep the default scope of a piece of work.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(help="The task's ID, which you choose.")]


@app.command("set")
def set_task(id: Id, scope: options.WholeScope, client: options.BrainClient, as_json: options.Json = False) -> None:
    """Create a task, or replace its scope. Operations that have begun keep theirs."""
    print_record(client.set_task(id, scope), as_json)


@app.command("list")
def list_tasks(client: options.BrainClient, as_json: options.Json = False) -> None:
    """List the tasks."""
    print_list(client.tasks(**options.ANY_SCOPE), ("id", "scope", "updated_at"), as_json, "There are no tasks.")


@app.command()
def show(id: Id, client: options.BrainClient, as_json: options.Json = False) -> None:
    """Show a task."""
    print_record(client.task(id, **options.ANY_SCOPE), as_json)


@app.command()
def delete(id: Id, client: options.BrainClient) -> None:
    """Delete a task. Its operations go on."""
    client.delete_task(id, **options.ANY_SCOPE)
    say(f"Deleted {id}.")
