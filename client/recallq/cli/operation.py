"""`recallq operation`."""

from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.terminal import line, note, print_json, print_record, say
from recallq.connection import DEFAULT_BRAIN

app = typer.Typer(name="operation", help="Freeze a task's scope for one run of work.", no_args_is_help=True)


@app.command()
def begin(
    task: Annotated[str, typer.Argument(help="The task's ID.")],
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Freeze your token and the task's scope, and print the ID to give to `recallq ask --operation`."""
    with options.connect(brain, home) as client:
        operation = client.begin_operation(task)
    if as_json:
        print_json(operation)
    else:
        note(f"Frozen scope: {line(operation.scope) or 'none'}")
        say(operation.id)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="The operation's ID.")],
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Show an operation's actor and scope."""
    with options.connect(brain, home) as client:
        print_record(client.operation(id), as_json)
