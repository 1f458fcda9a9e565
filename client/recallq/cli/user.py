"""`recallq user`."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Exit, Failure
from recallq.cli.saving import write_privately
from recallq.cli.terminal import print_fields, print_json, print_list, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.arguments import Narrowing

app = Commands(name="user", help="See, correct and export what is held about one user.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(help="The user's ID.")]


def _theirs(user_id: str) -> "Narrowing":
    return options.ANY_SCOPE | {"user_id": user_id}


@app.command("list")
def list_users(client: options.BrainClient, limit: options.Limit = None, as_json: options.Json = False) -> None:
    """List the users, with counts of what is theirs alone."""
    fields = ("id", "conversations", "messages", "documents", "claims", "bytes", "last_written_at")
    print_list(
        islice(client.users(**options.ANY_SCOPE), limit), fields, as_json, "Nothing in this brain has a user_id."
    )


@app.command()
def show(id: Id, client: options.BrainClient, as_json: options.Json = False) -> None:
    """List a user's own sources and claims: what `recallq erase user` would erase. Nothing shared is listed."""
    user = client.user(id)
    sources, claims = client.sources(shared=False, **_theirs(id)), client.claims(shared=False, **_theirs(id))
    marks = list(client.profile_marks(**_theirs(id)))
    if as_json:
        listed = {"sources": list(sources), "claims": list(claims), "profile_marks": marks}
        print_json(user.model_copy(update={"held": listed}))
        return
    print_fields(user)
    print()
    print_list(sources, ("id", "kind", "state", "standing", "bytes", "title"), False, "They have no sources.")
    print()
    fields = ("id", "review", "lifecycle", "freshness", "standing", "subject", "predicate", "value")
    print_list(claims, fields, False, "They have no claims.")
    if marks:
        print()
        print_list(marks, ("mark", "source_id", "message_id", "text"), False, "")


@app.command()
def correct(
    id: Id,
    claim: Annotated[str, typer.Argument(help="The ID of one of their claims.")],
    value: Annotated[str, typer.Argument(help="Its true value.")],
    client: options.BrainClient,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why. It is kept with the revision.")] = None,
) -> None:
    """Correct a claim about the user. One that is shared, or another user's, is refused."""
    revision = client.claim(claim, **_theirs(id)).revision
    revised = client.revise(claim, revision=revision, value=value, note=note, within=_theirs(id))
    say(f"{revised.id}, revision {revised.revision}: {revised.subject} {revised.predicate} {revised.value}")


@app.command()
def mark(
    id: Id,
    mark: Annotated[Literal["pinned", "hidden", "none"], typer.Argument(help="With none, the mark is taken off.")],
    source: Annotated[str, typer.Argument(help="The ID of one of their conversations or documents.")],
    client: options.BrainClient,
    message: Annotated[str | None, typer.Argument(help="In a conversation, the message's ID.")] = None,
) -> None:
    """Pin a line to the user's profile, or hide it. `recallq ask --profile --user-id ID` shows the profile."""
    client.mark_profile(source, message, None if mark == "none" else mark, **_theirs(id))
    say(f"{message or source} is {'no longer marked' if mark == 'none' else mark}.")


@app.command()
def export(
    id: Id,
    file: Annotated[Path, typer.Argument(dir_okay=False, allow_dash=True, help="Where to write it, or - for a pipe.")],
    force: options.Force = False,
    brain: options.Brain = DEFAULT_BRAIN,
    home: options.Home = None,
) -> None:
    """Write all that is held about a user, with its history, as JSON Lines."""
    with options.connect(brain, home) as client:
        if str(file) != "-":
            write_privately(file, lambda out: client.export_user(id, out), force=force)
        elif sys.stdout.isatty():
            raise Failure("Stored text could act on a terminal. Name a file, or pipe it.", Exit.BAD_INPUT)
        else:
            client.export_user(id, sys.stdout.buffer)
