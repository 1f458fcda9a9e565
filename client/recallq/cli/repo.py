"""`recallq repo`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import console, line, note, print_json, print_list, print_table, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.client import Client
    from recallq.wire.code import LeftOut, Manifest, NewSnapshot, Snapshot
    from recallq.wire.jobs import Job

app = Commands(name="repo", help="Publish repositories, and say what is deployed where.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(help="The repository's name.")]
LISTED_FILES = 10


@app.command()
def add(
    path: Annotated[Path, typer.Argument(help="A Git repository, a folder in one, or a plain folder.")],
    name: Annotated[str | None, typer.Option(help="The repository's name. By default, the folder's.")] = None,
    revision: Annotated[str | None, typer.Option(metavar="REV", help="A commit, branch or tag (HEAD).")] = None,
    working_tree: Annotated[bool, typer.Option("--working-tree", help="Read the files on disk, not a commit.")] = False,
    project: options.Project = None,
    user_id: options.UserId = None,
    areas: options.Areas = None,
    for_all: options.ForAll = None,
    revive: options.Revive = False,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Publish a snapshot of a repository. It is read here, and none of its code is run."""
    from recallq.code.reading import UnreadableRepository
    from recallq.code.snapshot import take_snapshot
    from recallq.wire.code import REPOSITORY_NAME, NewSnapshot

    name = path.resolve().name.removesuffix(".git") if name is None else name
    if not re.fullmatch(REPOSITORY_NAME, name):
        raise Failure(f"{name!r} cannot name a repository. Give --name up to 100 of A-Z a-z 0-9 . _ -", Exit.BAD_INPUT)
    labels = {"scope": options.scope_of(project, user_id, areas=areas), "for_all": options.dimensions(for_all)}
    with options.connect(brain, home) as client:
        client.create_brain()
        try:
            with console(stderr=True).status(f"Reading {line(path)}"):
                taken = take_snapshot(path, name, revision, working_tree=working_tree)
        except UnreadableRepository as error:
            raise Failure(str(error), Exit.BAD_INPUT) from error
        snapshot = _publish(client, name, NewSnapshot.model_validate(dict(taken) | labels | {"revive": revive}))
    (print_json if as_json else _report)(snapshot)
    if snapshot.occurred_at and not (revision or as_json):
        note("That is the last commit. For changes that are not committed, add --working-tree.")


def _publish(client: "Client", name: str, snapshot: "NewSnapshot") -> "Snapshot":
    from recallq.wire.code import Snapshot

    with console(stderr=True).status("Sending") as status:

        def show(job: "Job[Snapshot]") -> None:
            status.update(f"Indexing: {job.progress.done if job.progress else 0:,} of {len(snapshot.files):,} files")

        body = client._run(client._send_parts(name, snapshot))
        return client._finish(
            client._submit(client._path("repositories", name, "snapshots"), Snapshot, body=body), show
        )


def _report(snapshot: "Snapshot") -> None:
    coverage = snapshot.coverage
    say(f"Published {snapshot.repository} at {snapshot.revision} as snapshot {snapshot.id}.")
    say(f"{snapshot.files:,} files, {snapshot.symbols:,} symbols, {snapshot.relations:,} relations.")
    counts = (f"{getattr(coverage, outcome):,} {outcome}" for outcome in ("resolved", "external", "unresolved"))
    say(f"References: {', '.join(counts)}.")
    _list_files("Stored as text, with the symbols that could be read", coverage.unparsed)
    _list_files("Skipped", coverage.skipped)


def _list_files(heading: str, files: "list[LeftOut]") -> None:
    if files:
        say(f"{heading}:")
    for file in files[:LISTED_FILES]:
        say(f"  {line(file.path)}: {line(file.reason)}")
    if len(files) > LISTED_FILES:
        say(f"  and {len(files) - LISTED_FILES:,} more, which `recallq repo list --json` names")


@app.command("list")
def list_repositories(
    client: options.BrainClient,
    name: Annotated[str | None, typer.Argument(help="List this repository's snapshots instead.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the repositories with their newest snapshots, or one repository's snapshots."""
    fields = ("repository", "id", "revision", "state", "files", "symbols", "relations", "published_at")
    snapshots = (
        client.snapshots(name, **options.ANY_SCOPE)
        if name
        else (each.newest for each in client.repositories(**options.ANY_SCOPE))
    )
    print_list(snapshots, fields, as_json, "There are no repositories. Add one with `recallq repo add PATH`.")


@app.command()
def erase(
    name: Name,
    client: options.BrainClient,
    snapshot: Annotated[str | None, typer.Option(metavar="ID", help="Erase only this snapshot.")] = None,
    yes: options.Yes = False,
) -> None:
    """Erase a repository for good, with all its snapshots and the claims that rest on them alone."""
    what = name if snapshot is None else f"snapshot {snapshot} of {name}"
    options.confirm(f"Erase {line(what)} for good?", yes)
    client.erase_repository(name, snapshot=snapshot, **options.ANY_SCOPE)
    say(f"Erased {what}.")


@app.command()
def prune(
    name: Name,
    client: options.BrainClient,
    keep: Annotated[int, typer.Option(min=1, help="How many of the newest stay in any case.")] = 1,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say which would go.")] = False,
) -> None:
    """Erase the older snapshots that no manifest lists and no claim cites."""
    pruned = client.prune(name, keep=keep, dry_run=dry_run, **options.ANY_SCOPE)
    say(f"{'Would erase' if dry_run else 'Erased'} {', '.join(pruned)}." if pruned else "Every snapshot is in use.")


@app.command()
def deploy(
    environment: Annotated[str, typer.Argument(help="Such as production.")],
    snapshots: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME[@REVISION]...", help="Repositories, each at a revision or snapshot, or its newest."
        ),
    ],
    client: options.BrainClient,
    state: Annotated[
        Literal["committed", "desired", "observed"], typer.Option(help="`observed` says that it was seen running.")
    ] = "desired",
    replace: Annotated[bool, typer.Option("--replace", help="Drop the repositories that are not named.")] = False,
    as_json: options.Json = False,
) -> None:
    """Record what an environment runs, as a new manifest. The environment's other repositories stay as they are."""
    named = (each.partition("@") for each in snapshots)
    entries = [{"repository": name, "snapshot": at or None, "state": state} for name, _, at in named]
    manifest = client.set_manifest(environment, entries, keep_others=not replace)
    if as_json:
        print_json(manifest)
    else:
        _print_manifests([manifest])


@app.command()
def manifests(
    client: options.BrainClient,
    environment: Annotated[str | None, typer.Argument(help="List this environment's, newest first.")] = None,
    as_json: options.Json = False,
) -> None:
    """List `head` and each environment's current manifest, or all the manifests of one environment."""
    if environment:
        listed = list(client.manifests(environment, for_all=options.ANY_SCOPE["for_all"]))
    else:
        listed = [
            client.manifest("head", **options.ANY_SCOPE),
            *(each.manifest for each in client.environments(**options.ANY_SCOPE)),
        ]
    (print_json if as_json else _print_manifests)(listed)


@app.command("delete-manifest")
def delete_manifest(id: Annotated[str, typer.Argument(help="The manifest's ID.")], client: options.BrainClient) -> None:
    """Delete a manifest, which frees its snapshots for pruning. If it was current, the one before it is again."""
    client.delete_manifest(id)
    say(f"Deleted {id}.")


def _print_manifests(listed: "list[Manifest]") -> None:
    rows = (
        (manifest.environment, manifest.id, entry.repository, entry.revision, entry.state, manifest.created_at)
        for manifest in listed
        for entry in manifest.snapshots
    )
    print_table(("environment", "manifest", "repository", "revision", "state", "created_at"), rows)
