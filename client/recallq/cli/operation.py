"""`recallq operation`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.terminal import line, note, print_json, print_record, say

app = Commands(name="operation", help="Freeze a task's scope for one run of work.", no_args_is_help=True)


@app.command()
def begin(
    task: Annotated[str, typer.Argument(help="The task's ID.")],
    client: options.BrainClient,
    as_json: options.Json = False,
) -> None:
    """Freeze your token and the task's scope, and print the ID to give to `recallq ask --operation`."""
    operation = client.begin_operation(task)
    if as_json:
        print_json(operation)
    else:
        note(f"Frozen scope: {line(operation.scope) or 'none'}")
        say(operation.id)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="The operation's ID.")],
    client: options.BrainClient,
    as_json: options.Json = False,
) -> None:
    """Show an operation's actor and scope."""
    print_record(client.operation(id), as_json)
