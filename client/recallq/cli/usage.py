"""`recallq usage`."""

from itertools import islice
from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.terminal import print_list

app = Commands()


@app.command()
def usage(
    client: options.BrainClient,
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How many to list, from the newest.")] = 30,
    as_json: options.Json = False,
) -> None:
    """List a brain's recalls, writes, stored bytes and paid tokens, for each day in UTC on which it was used."""
    from recallq.wire.usage import Usage

    print_list(islice(client.usage(), days), list(Usage.model_fields), as_json, "There is no usage.")
