"""`recallq brain`."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from recallq.cli import options
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import print_list, print_record
from recallq.connection import DEFAULT_BRAIN
from recallq.errors import ProblemError

if TYPE_CHECKING:
    from recallq.arguments import BrainArguments

app = typer.Typer(name="brain", help="Create brains, and see and change their settings.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(envvar="RECALLQ_BRAIN", help="1 to 64 of a-z 0-9 . _ -")]
RequireScope = Annotated[
    list[str] | None,
    typer.Option(metavar="DIMENSION,...", help="What every write and recall must name, such as user_id. Or none."),
]
Language = Annotated[str | None, typer.Option(metavar="NAME", help="Such as english or german+english. Or none.")]
Embedding = Annotated[str | None, typer.Option(metavar="MODEL", help="One of those that `recallq models` lists.")]
KeepVersions = Annotated[str | None, typer.Option(metavar="N", help="Old versions to keep of each source. Or all.")]
KeepDays = Annotated[str | None, typer.Option(metavar="N", help="Days to keep a version once replaced. Or all.")]


def _settings(require_scope: list[str] | None, language: str | None, embedding: str | None) -> "BrainArguments":
    required = [name for name in options.listed(require_scope) if name != "none"] if require_scope else None
    settings = {"require_scope": required, "language": language, "embedding": embedding}
    return cast("BrainArguments", {name: value for name, value in settings.items() if value is not None})


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="1 to 64 of a-z 0-9 . _ -")],
    require_scope: RequireScope = None,
    language: Language = None,
    embedding: Embedding = None,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Create a brain. One that exists is left as it is."""
    settings = _settings(require_scope, language, embedding)
    with options.connect(name, home) as client:
        try:
            print_record(client.create_brain(**settings), as_json)
        except ProblemError as error:
            if error.code == "brain_exists":
                raise Failure(f"{name} exists, with other settings. Use `recallq brain set {name}`.") from error
            raise


@app.command("list")
def list_brains(as_json: options.Json = False, home: options.Home = None) -> None:
    """List the brains that you can read."""
    fields = ("name", "role", "require_scope", "language", "embedding", "created_at")
    with options.connect(home=home) as client:
        print_list(client.brains(), fields, as_json, "There are no brains. Make one with `recallq brain create NAME`.")


@app.command()
def show(name: Name = DEFAULT_BRAIN, as_json: options.Json = False, home: options.Home = None) -> None:
    """Show a brain's settings."""
    with options.connect(name, home) as client:
        print_record(client.settings(), as_json)


@app.command()
def status(name: Name = DEFAULT_BRAIN, as_json: options.Json = False, home: options.Home = None) -> None:
    """Show a brain's counts, its indexing lag and its background work."""
    with options.connect(name, home) as client:
        print_record(client.status(), as_json)


@app.command("set")
def set_settings(
    name: Name = DEFAULT_BRAIN,
    require_scope: RequireScope = None,
    language: Language = None,
    embedding: Embedding = None,
    reranker: Annotated[str | None, typer.Option(metavar="NAME", help="One that the operator lists.")] = None,
    keep_versions: KeepVersions = None,
    keep_days: KeepDays = None,
    as_json: options.Json = False,
    home: options.Home = None,
) -> None:
    """Change the settings that are named."""
    settings = _settings(require_scope, language, embedding)
    if reranker is not None:
        settings["reranker"] = reranker
    limits = {unit: limit for unit, limit in (("versions", keep_versions), ("days", keep_days)) if limit is not None}
    if not (settings or limits):
        named = "--require-scope, --language, --embedding, --reranker, --keep-versions or --keep-days"
        raise Failure(f"Name a setting: {named}.", Exit.BAD_INPUT)
    with options.connect(name, home) as client:
        if limits:
            wanted = client.settings().retention | limits
            settings["retention"] = {unit: limit for unit, limit in wanted.items() if limit != "all"}
        print_record(client.update_brain(**settings), as_json)
