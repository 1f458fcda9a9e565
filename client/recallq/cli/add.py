"""`recallq add`: files and folders."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import console, line, note, print_json, say
from recallq.connection import DEFAULT_BRAIN, default_home
from recallq.errors import NotConnectedError, ProblemError

if TYPE_CHECKING:
    from recallq.client import Client
    from recallq.folders.roots import Root
    from recallq.folders.sending import Outcome, Sender

app = Commands()

_LISTED = 5
"""How many of the files that were skipped for one everyday reason are named."""
_LOOK_AGAIN_MS = 5000


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", show_default=False)],
    scope: options.WholeScope,
    brain: options.Brain = DEFAULT_BRAIN,
    sync: Annotated[bool, typer.Option("--sync", help="Retire the files that have left each folder.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep adding changes until interrupted.")] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Start the IDs with this, not the folder's name.")
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Also read these files, as text: `'*.log'`. Repeatable.")
    ] = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="The collection to put them in, or `''` for none.")
    ] = None,
    metadata: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=TEXT", help="Or KEY:=JSON. Repeat it for more, or give `''` for none."),
    ] = None,
    standing: Annotated[
        bool | None,
        typer.Option("--standing/--not-standing", help="Whether they come with every recall in their scope."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Send the files that have not changed too.")] = False,
    yes: Annotated[
        bool,
        typer.Option("--yes", "-y", help="Move files to another scope, or retire most of a folder, without asking."),
    ] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Replace the files that came from another folder of this name.")
    ] = False,
    allow_secrets: Annotated[
        bool, typer.Option("--allow-secrets", help="Also store what seems to hold a private key or a token.")
    ] = False,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Also store the chats that an export marks as private.")
    ] = False,
    revive: options.Revive = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Name every file.")] = False,
    as_json: options.Json = False,
    for_all: options.ForAll = None,
    home: options.Home = None,
) -> None:
    """Add files and folders to a brain, which is created if need be.

    Reads Markdown, text, reStructuredText, HTML, PDF, Word, PowerPoint, Excel, CSV, JSON, e-mail and chat logs,
    WebVTT and SRT, the exports of chat apps and of Mem0, and the transcripts of Claude Code and Codex.
    A file's ID is its folder's name and its path in there. What has not changed is not sent again. Hidden files,
    ignored files and secrets are skipped. The exit code is 1 if any file failed; the others still go in.

    A file keeps the labels and the scope that you leave out, and a new one takes its folder's scope. In a brain that
    holds users' items, say whose the files are: `--user-id ID`, or `--for-all user_id` for everybody.
    """
    from recallq.folders.sending import Sender
    from recallq.wire.sources import Labels

    roots = _roots(paths, name)
    given: dict[str, object] = {"scope": scope, "for_all": options.dimensions(for_all), "standing": standing}
    if revive:
        given["revive"] = True
    if collection is not None:
        given["collection"] = collection or None
    if metadata:
        given["metadata"] = options.metadata_of(filter(None, metadata))
    labels = Labels.model_validate(given)
    force = force or collection == "" or metadata == [""]  # a file's digest does not show that a label is cleared
    with options.connect(brain, home) as client:
        _create_brain(client)
        sender = Sender(
            client,
            labels,
            sync=sync,
            force=force,
            include=include or (),
            allow_secrets=allow_secrets,
            include_private=include_private,
            take_over=take_over,
            home=home or default_home(),
        )
        outcomes = _run(sender, roots, yes)
        _report(outcomes, verbose, as_json)
        if watch:
            _watch(sender, roots, outcomes, as_json, yes)
    if any(outcome.state == "failed" for outcome in outcomes):
        raise typer.Exit(Exit.FAILED)


def _roots(paths: Sequence[Path], name: str | None) -> list["Root"]:
    from recallq.folders.roots import Root

    if missing := [str(path) for path in paths if not path.exists()]:
        raise Failure(f"There is no such file or folder: {', '.join(missing)}", Exit.BAD_INPUT)
    roots = list(dict.fromkeys(Root.at(path, name and name.strip("/")) for path in paths))
    folders = {root.name: root.path for root in roots if root.is_folder}
    for root in roots:
        if not (other := folders.get(root.name, root.folder)).samefile(root.folder):
            detail = f"{root.folder} and {other} would share the name {root.name!r}. Add each with its own --name."
            raise Failure(detail, Exit.BAD_INPUT)
    return roots


def _create_brain(client: "Client") -> None:
    try:
        client.create_brain()
    except ProblemError as error:
        if error.status != 404:
            raise
        raise Failure(
            f"There is no brain {client.brain!r}, and this token may not create it.", Exit.NOT_FOUND
        ) from error


def _agrees_to(moves: list["Outcome"]) -> bool:
    if not sys.stdin.isatty():
        return False
    for move in moves[:_LISTED]:
        note(line(move.reason))
    files = "this file" if len(moves) == 1 else f"these {len(moves):,} files"
    return typer.confirm(f"Move {files}? Those who see only the present scope would lose them.", err=True)


def _run(sender: "Sender", roots: list["Root"], yes: bool) -> list["Outcome"]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    from recallq.folders.sending import WouldMove, WouldRetire

    screen = console(stderr=True)
    columns = SpinnerColumn(), "Adding", BarColumn(), MofNCompleteColumn(), "files", TimeElapsedColumn()
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("", total=None)
        outcomes = list(sender.run(roots, lambda done, total: bar.update(task, completed=done, total=total)))
    for folder in [outcome for outcome in outcomes if isinstance(outcome, WouldRetire)]:
        question = f"{len(folder.gone):,} files, most of {line(folder.name)}, are gone. Retire them?"
        if yes or (sys.stdin.isatty() and typer.confirm(question, err=True)):
            outcomes.remove(folder)
            outcomes += sender.retire(folder.gone)
        else:
            folder.reason = f"{folder.reason} Is its drive mounted? Add --yes to retire them."
    moves: dict[str, Outcome] = {outcome.name: outcome for outcome in outcomes if isinstance(outcome, WouldMove)}
    if moves and (yes or _agrees_to(list(moves.values()))):
        return [*(outcome for outcome in outcomes if outcome.name not in moves), *sender.move(moves)]
    for move in moves.values():
        move.reason = f"{move.reason} Add --yes to move it, or give the folder another --name."
    return outcomes


def _watch(sender: "Sender", roots: list["Root"], first: list["Outcome"], as_json: bool, yes: bool) -> None:
    import watchfiles

    note("Watching for changes. Press Ctrl-C to stop.")
    told = {(outcome.name, outcome.reason) for outcome in first}
    # A folder for each file, because editors save by replacing it.
    folders, deep = {root.folder for root in roots}, any(root.is_folder for root in roots)
    behind, reachable = True, True  # something may have changed during the first run
    for changes in watchfiles.watch(
        *folders, recursive=deep, ignore_permission_denied=True, yield_on_timeout=True, rust_timeout=_LOOK_AGAIN_MS
    ):
        if not (changes or behind):
            continue
        try:
            outcomes = _run(sender, roots, yes)
        except (NotConnectedError, ProblemError) as error:
            if isinstance(error, ProblemError) and error.status < 500:
                raise
            if reachable:
                note(f"{error} Trying again until it answers.")
            behind, reachable = True, False
            continue
        behind, reachable = False, True
        changed = [o for o in outcomes if o.state != "unchanged" and (not o.reason or (o.name, o.reason) not in told)]
        told = {(outcome.name, outcome.reason) for outcome in outcomes}
        if changed:
            _report(changed, verbose=True, as_json=as_json)


def _report(outcomes: list["Outcome"], verbose: bool, as_json: bool) -> None:
    if as_json:
        print_json(outcomes)
    else:
        _describe(outcomes, verbose)
    sys.stdout.flush()


def _describe(outcomes: list["Outcome"], verbose: bool) -> None:
    from recallq.folders.sending import State
    from recallq.folders.walking import SkipReason

    skipped: dict[str, list[str]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.state == "skipped":
            skipped[outcome.reason or ""].append(outcome.name)
        elif outcome.moved:
            say(f"Moved {line(outcome.name)} to another scope")
        elif outcome.state == "retired" or (verbose and outcome.state != "failed"):
            say(f"{outcome.state.capitalize()} {line(outcome.name)}")
    for reason, names in skipped.items():
        shown = names if verbose or reason == SkipReason.SECRET else names[:_LISTED]
        more = f", and {len(names) - len(shown):,} more (-v names all)" if len(shown) < len(names) else ""
        say(f"Skipped ({line(reason)}): {', '.join(map(line, shown))}{more}")
    sys.stdout.flush()
    for outcome in outcomes:
        for warning in outcome.warnings:
            note(f"Warning: {line(outcome.name)}: {line(warning)}")
    for outcome in outcomes:
        if outcome.state == "failed":
            note(f"Failed: {line(outcome.name)}: {line(outcome.reason)}")
    counts = Counter(outcome.state for outcome in outcomes)
    parts = [f"{counts[state]:,} {state}" for state in get_args(State) if counts[state]]
    say(", ".join(parts) + "." if parts else "There are no files to add.")
