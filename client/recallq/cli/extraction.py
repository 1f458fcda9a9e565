"""`recallq extraction`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Failure
from recallq.cli.terminal import print_fields, print_json, print_list, say

if TYPE_CHECKING:
    from recallq.wire.extraction import Extraction

app = Commands(name="extraction", help="Have a chat model propose claims from conversations.", no_args_is_help=True)


def _report(state: "Extraction", as_json: bool) -> None:
    if as_json:
        print_json(state)
    else:
        print_fields(
            (dict(state) | {"model": state.model or "off", "error": state.error and state.error.detail}).items()
        )


@app.command()
def models(client: options.ServiceClient, as_json: options.Json = False) -> None:
    """List the chat models that a brain may choose."""
    from recallq.wire.extraction import ChatModel

    listed = client._iterate(client._pages("/v1/chat-models", ChatModel))
    print_list(listed, ("name", "model"), as_json, "There are none. The operator lists them in RECALLQ_CHAT_MODELS.")


@app.command()
def start(
    model: Annotated[str, typer.Argument(help="One of `recallq extraction models`. It is sent the conversations.")],
    client: options.BrainClient,
    review: Annotated[bool, typer.Option(help="Whether the claims need review, or are accepted at once.")] = True,
    wait_seconds: Annotated[float, typer.Option(help="How long a message waits for further turns.")] = 30,
    as_json: options.Json = False,
) -> None:
    """Read new messages from now on."""
    _report(client.start_extraction(model, needs_review=review, wait_seconds=wait_seconds), as_json)


@app.command()
def stop(client: options.BrainClient) -> None:
    """Turn extraction off. The claims stay."""
    client.stop_extraction()
    say(f"Extraction is off in {client.brain}.")


@app.command()
def backfill(
    client: options.BrainClient,
    user_id: Annotated[str | None, typer.Option(metavar="ID", help="Only this user's conversations.")] = None,
    source: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Return once nothing is waiting.")] = False,
    as_json: options.Json = False,
) -> None:
    """Read the stored messages that no model has read yet."""
    state = client.backfill_extraction(user_id=user_id, source_id=source)
    while wait and state.waiting_conversations:
        time.sleep(1)
        state = client.extraction()
        if state.error and state.error.code in ("extraction_refused", "extraction_quota", "extraction_unlisted"):
            raise Failure(state.error.detail)
    _report(state, as_json)


@app.command()
def status(client: options.BrainClient, as_json: options.Json = False) -> None:
    """Show the policy, what is waiting, and the calls, tokens and claims so far."""
    _report(client.extraction(), as_json)
