"""`recallq extraction`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from recallq.cli import options
from recallq.cli.failure import Failure
from recallq.cli.terminal import print_fields, print_json, print_list, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.wire.extraction import Extraction

app = typer.Typer(name="extraction", help="Have a chat model propose claims from conversations.", no_args_is_help=True)


def _report(state: "Extraction", as_json: bool) -> None:
    if as_json:
        print_json(state)
    else:
        print_fields(
            (dict(state) | {"model": state.model or "off", "error": state.error and state.error.detail}).items()
        )


@app.command()
def models(as_json: options.Json = False, home: options.Home = None) -> None:
    """List the chat models that a brain may choose."""
    from recallq.wire.extraction import ChatModel

    with options.connect(home=home) as client:
        listed = client._iterate(client._pages("/v1/chat-models", ChatModel))
        print_list(
            listed, ("name", "model"), as_json, "There are none. The operator lists them in RECALLQ_CHAT_MODELS."
        )


@app.command()
def start(
    model: Annotated[str, typer.Argument(help="One of `recallq extraction models`. It is sent the conversations.")],
    review: Annotated[bool, typer.Option(help="Whether the claims need review, or are accepted at once.")] = True,
    wait_seconds: Annotated[float, typer.Option(help="How long a message waits for further turns.")] = 30,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Read new messages from now on."""
    with options.connect(brain, home) as client:
        _report(client.start_extraction(model, needs_review=review, wait_seconds=wait_seconds), as_json)


@app.command()
def stop(brain: options.Brain = DEFAULT_BRAIN, home: options.Home = None) -> None:
    """Turn extraction off. The claims stay."""
    with options.connect(brain, home) as client:
        client.stop_extraction()
    say(f"Extraction is off in {brain}.")


@app.command()
def backfill(
    user_id: Annotated[str | None, typer.Option(metavar="ID", help="Only this user's conversations.")] = None,
    source: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Return once nothing is waiting.")] = False,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Read the stored messages that no model has read yet."""
    with options.connect(brain, home) as client:
        state = client.backfill_extraction(user_id=user_id, source_id=source)
        while wait and state.waiting_conversations:
            time.sleep(1)
            state = client.extraction()
            if state.error and state.error.code in ("extraction_refused", "extraction_unlisted"):
                raise Failure(state.error.detail)
    _report(state, as_json)


@app.command()
def status(brain: options.Brain = DEFAULT_BRAIN, as_json: options.Json = False, home: options.Home = None) -> None:
    """Show the policy, what is waiting, and the calls, tokens and claims so far."""
    with options.connect(brain, home) as client:
        _report(client.extraction(), as_json)
