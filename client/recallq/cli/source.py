"""`recallq source`."""

import sys
from itertools import islice
from typing import Annotated, Any, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands, MadeBy
from recallq.cli.terminal import line, print_fields, print_json, print_list, safe, say
from recallq.connection import DEFAULT_BRAIN

app = Commands(name="source", help="List, read, append to, edit and retire what is stored.", no_args_is_help=True)
Id = Annotated[str, typer.Argument(help="The source's ID.")]


@app.command("list")
def list_sources(
    scope: options.SessionScope,
    filters: Annotated[dict[str, Any], MadeBy(options.filters_of, "where", "collections", "source_ids")],
    client: options.BrainClient,
    prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="Only IDs that start so.")] = None,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="Only this collection.")] = None,
    kind: Annotated[Literal["document", "conversation"] | None, typer.Option(help="Only this kind.")] = None,
    state: Annotated[Literal["indexing", "searchable", "retired"] | None, typer.Option(help="Only this state.")] = None,
    standing: Annotated[bool, typer.Option("--standing", help="Only the standing ones.")] = False,
    shared: Annotated[bool, typer.Option(help="With a scope such as --user-id, also list what is shared.")] = True,
    limit: options.Limit = None,
    for_all: options.ForAll = None,
    as_json: options.Json = False,
) -> None:
    """List the sources, in the order of their IDs."""
    sources = client.sources(
        prefix=prefix,
        collection=collection,
        kind=kind,
        state=state,
        standing=standing or None,
        shared=None if shared else False,
        **options.narrowed(scope, for_all),
        **filters,
    )
    fields = ("id", "kind", "version", "state", "bytes", "scope", "title")
    print_list(islice(sources, limit), fields, as_json, "No source matches.")


@app.command()
def show(
    id: Id,
    client: options.BrainClient,
    version: Annotated[int | None, typer.Option(help="An earlier version.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show a source's labels and its text."""
    source = client.source(id, version=version, **options.ANY_SCOPE)
    if as_json:
        print_json(source)
        return
    print_fields((name, value) for name, value in source if name not in ("text", "messages", "locations"))
    print()
    if source.text is not None:
        say(source.text)
    for message in source.messages or ():
        heading = filter(None, map(line, (f"[{message.id}]", message.occurred_at, message.speaker)))
        print(" ".join(heading), *safe(message.text).split("\n"), sep="\n    ")


@app.command()
def versions(id: Id, client: options.BrainClient, as_json: options.Json = False) -> None:
    """List a source's versions, newest first."""
    print_list(
        client.versions(id, **options.ANY_SCOPE),
        ("version", "state", "written_at", "bytes", "title"),
        as_json,
        "It has none.",
    )


@app.command()
def retire(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The sources' IDs.")], client: options.BrainClient
) -> None:
    """Take sources out of recall, and keep their history. One comes back if it is sent again."""
    for id in ids:
        client.retire(id, **options.ANY_SCOPE)
        say(f"Retired {id}.")


@app.command()
def standing(
    id: Id, client: options.BrainClient, off: Annotated[bool, typer.Option("--off", help="Take the mark away.")] = False
) -> None:
    """Mark a document as standing, so that it comes with every recall in its scope."""
    client.set_standing(id, not off, **options.ANY_SCOPE)
    say(f"{id} is {'not ' if off else ''}standing.")


@app.command()
def append(
    id: Annotated[str, typer.Argument(help="The conversation's ID.")],
    text: Annotated[str, typer.Argument(help="The message, or - to read it.")],
    scope: options.SessionScope,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="Who said it.")] = None,
    message_id: Annotated[str | None, typer.Option(metavar="ID", help="Makes it safe to run this twice.")] = None,
    occurred_at: Annotated[str | None, typer.Option(metavar="TIME", help="When it was said (now).")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="For a new conversation.")] = None,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="For a new conversation.")] = None,
    for_all: options.ForAll = None,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Add a message to a conversation. The conversation and the brain are created if need be."""
    said = sys.stdin.read() if text == "-" else text
    with options.connect(brain, home) as client:
        client.create_brain()
        written = client.append(
            id,
            [{"id": message_id, "speaker": speaker, "text": said, "occurred_at": occurred_at}],
            title=title,
            collection=collection,
            scope=scope,
            for_all=options.dimensions(for_all),
        )
    if as_json:
        print_json(written)
    else:
        say(f"{written.id}: {written.outcome}, version {written.version}.")


@app.command()
def edit(
    id: Annotated[str, typer.Argument(help="The conversation's ID.")],
    message_id: Annotated[str, typer.Argument(help="As `recallq source show` gives it.")],
    text: Annotated[str, typer.Argument(help="The new text, or - to read it.")],
    brain: options.Brain = DEFAULT_BRAIN,
    home: options.Home = None,
) -> None:
    """Replace a message's text. The old text stays in history: to be rid of it, erase the message."""
    with options.connect(brain, home) as client:
        written = client.edit_message(id, message_id, sys.stdin.read() if text == "-" else text, **options.ANY_SCOPE)
    say(f"{written.id}: {written.outcome}, version {written.version}.")
