"""`recallq usage`."""

from itertools import islice
from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.terminal import print_list
from recallq.connection import DEFAULT_BRAIN

app = typer.Typer()


@app.command()
def usage(
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How many to list, from the newest.")] = 30,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """List a brain's recalls, writes, stored bytes and paid tokens, for each day in UTC on which it was used."""
    from recallq.wire.usage import Usage

    with options.connect(brain, home) as client:
        print_list(islice(client.usage(), days), list(Usage.model_fields), as_json, "There is no usage.")
