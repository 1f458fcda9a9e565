"""`recallq erase`."""

import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.saving import write_privately
from recallq.cli.terminal import line, note, print_table, say

if TYPE_CHECKING:
    from recallq.client import Client

app = Commands(name="erase", help="Erase for good, with history and all that was derived.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Wait = Annotated[bool, typer.Option("--wait", help="Return once it is deleted from the database, not just hidden.")]


def _confirm(what: str, client: "Client", yes: bool) -> None:
    options.confirm(f"Erase {line(what)} from the brain {line(client.brain)}? It cannot be undone.", yes)


def counted(erased: Iterable[tuple[str, int]] | None) -> str:
    """Such as " (2 sources, 1 claim)", or nothing if there is nothing to count."""
    counts = [f"{count:,} {name[:-1] if count == 1 else name}" for name, count in erased or () if count]
    return f" ({', '.join(counts)})" if counts else ""


def _wait_for_purge(client: "Client", wait: bool) -> None:
    while wait and client.status().background.get("purge"):
        time.sleep(0.2)


@app.command()
def source(ids: Ids, client: options.BrainClient, wait: Wait = False, yes: options.Yes = False) -> None:
    """Erase documents or conversations, and the claims that rest on them alone."""
    _confirm(", ".join(ids), client, yes)
    for id in dict.fromkeys(ids):
        erased = client.erase_source(id, **options.ANY_SCOPE)
        say(f"Erased {line(id)}{counted(erased) if erased and (erased.claims or erased.messages) else ''}.")
    _wait_for_purge(client, wait)


@app.command()
def message(
    conversation: Annotated[str, typer.Argument(help="The conversation's ID.")],
    ids: Ids,
    client: options.BrainClient,
    wait: Wait = False,
    yes: options.Yes = False,
) -> None:
    """Erase messages of one conversation."""
    _confirm(f"{', '.join(ids)} of {conversation}", client, yes)
    for id in dict.fromkeys(ids):
        client.erase_message(conversation, id, **options.ANY_SCOPE)
        say(f"Erased {id} of {conversation}.")
    _wait_for_purge(client, wait)


@app.command()
def claim(ids: Ids, client: options.BrainClient, wait: Wait = False, yes: options.Yes = False) -> None:
    """Erase claims. What they cite stays."""
    _confirm(", ".join(ids), client, yes)
    for id in dict.fromkeys(ids):
        client.erase_claim(id, **options.ANY_SCOPE)
        say(f"Erased {id}.")
    _wait_for_purge(client, wait)


@app.command()
def user(user_id: str, client: options.BrainClient, wait: Wait = False, yes: options.Yes = False) -> None:
    """Erase everything that has this user in its scope. Tokens that are pinned to the user lose the brain."""
    if not yes:
        held = counted(client.preview_erasure("user", user_id, **options.ANY_SCOPE)) or " (nothing matches this ID)"
        _confirm(f"everything of the user {user_id}{held}", client, yes)
    erased = client.erase_user(user_id)
    if erased and not counted(erased):
        note(f"Warning: nothing matched the user {line(user_id)}. Check the ID, and the brain.")
    else:
        say(f"Erased the user {line(user_id)}{counted(erased)}.")
    say(f"The brain {client.brain} holds nothing of {line(user_id)} now.")
    _wait_for_purge(client, wait)


@app.command("brain")
def whole_brain(name: str, yes: options.Yes = False, home: options.Home = None) -> None:
    """Erase a brain, and every token's role on it."""
    with options.connect(name, home) as client:
        held = "" if yes else counted(client.preview_erasure("brain", **options.ANY_SCOPE))
        options.confirm(f"Erase the brain {line(name)} and all that it holds{held}? It cannot be undone.", yes)
        say(f"Erased the brain {name}{counted(client.erase_brain())}.")


@app.command()
def log(
    client: options.ServiceClient,
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="Save it here, for a restore.")] = None,
    force: options.Force = False,
) -> None:
    """Show or save the log of erasures and revocations. It holds no names and no text."""
    entries = client.erasure_log()
    if file:
        lines = (f"{entry.model_dump_json()}\n".encode() for entry in entries)
        write_privately(file, lambda out: out.writelines(lines), force=force)
        return
    counts = Counter((entry.at, entry.brain_id, entry.kind) for entry in entries if entry.kind != "text")
    rows = ([*erasure, count] for erasure, count in counts.items())
    print_table(("at", "brain_id", "kind", "count"), rows, "Nothing has been erased or revoked.")
