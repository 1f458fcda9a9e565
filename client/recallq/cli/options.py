"""The options that many commands share, and the client that they lead to."""

import json
import re
import sys
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from recallq.cli.commands import MadeBy
from recallq.cli.failure import Exit, Failure
from recallq.connection import DEFAULT_BRAIN, find_connection

if TYPE_CHECKING:
    from recallq.arguments import Narrowing
    from recallq.client import Client
    from recallq.wire.scope import Dimension, Scope

Brain = Annotated[str, typer.Option("--brain", "-b", envvar="RECALLQ_BRAIN", metavar="NAME", help="The brain to use.")]
Revive = Annotated[bool, typer.Option("--revive", help="Bring back what was erased, too.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", "-f", help="Replace the file if it exists.")]
Limit = Annotated[int | None, typer.Option("--limit", "-n", min=1, help="At most this many.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Home = Annotated[
    Path | None,
    typer.Option(
        "--home",
        file_okay=False,
        metavar="DIR",
        help="The folder of `recallq up` and `recallq login`. By default RECALLQ_HOME, or ~/.local/share/recallq.",
    ),
]


def _scope_option(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="ID", help=help, rich_help_panel="Scope")


Project = Annotated[str | None, _scope_option("--project", "The project.")]
UserId = Annotated[str | None, _scope_option("--user-id", "The user.")]
AgentId = Annotated[str | None, _scope_option("--agent-id", "The agent.")]
SessionId = Annotated[str | None, _scope_option("--session-id", "The session.")]
Environment = Annotated[str | None, _scope_option("--environment", "The environment.")]
Repositories = Annotated[list[str] | None, _scope_option("--repository", "A repository. Repeat it for more.")]
Areas = Annotated[list[str] | None, _scope_option("--area", "An area. Repeat it for more.")]
Operation = Annotated[str | None, _scope_option("--operation", "Use the scope that this operation froze.")]
ForAll = Annotated[
    list[str] | None,
    typer.Option(
        "--for-all",
        metavar="DIMENSION",
        help="Leave a dimension out on purpose. With user_id, read every user's items, or write for everybody.",
        rich_help_panel="Scope",
    ),
]
ANY_SCOPE: "Narrowing" = {
    "for_all": ("project", "user_id", "agent_id", "session_id", "environment", "repositories", "areas")
}
"""For a command that has no scope options: nobody can forget one, and it must work where the brain requires one."""


def _filter_option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Filters")


Where = Annotated[str | None, _filter_option("--where", "JSON", """By metadata, as in '{"sev": {"$gte": 3}}'.""")]
Collections = Annotated[list[str] | None, _filter_option("--collections", "NAME,...", "Only these collections.")]
SourceIds = Annotated[list[str] | None, _filter_option("--source-id", "ID", "Only this source. Repeat it for more.")]
SourcePrefix = Annotated[str | None, _filter_option("--source-prefix", "TEXT", "Only sources whose ID starts so.")]


def connect(brain: Brain = DEFAULT_BRAIN, home: Home = None) -> "Client":
    """A client that waits for a job as long as it takes: the person can interrupt it."""
    from recallq.client import Client

    connection = find_connection(home=home)
    return Client(connection.url, connection.token, brain=brain, timeout=None)


def scope_of(
    project: Project = None,
    user_id: UserId = None,
    agent_id: AgentId = None,
    session_id: SessionId = None,
    environment: Environment = None,
    repositories: Repositories = None,
    areas: Areas = None,
) -> "Scope":
    from recallq.wire.scope import Scope

    single = {"project": project, "user_id": user_id, "agent_id": agent_id, "session_id": session_id}
    given = {**single, "environment": environment, "repositories": repositories, "areas": areas}
    return Scope.model_validate({name: value for name, value in given.items() if value is not None})


def narrowed(scope: "Scope", for_all: Iterable[str] | None) -> "Narrowing":
    return cast("Narrowing", scope.model_dump(exclude_defaults=True) | {"for_all": dimensions(for_all)})


def listed(values: Iterable[str] | None) -> list[str]:
    """The values of an option that may be repeated, separated by commas, or both."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def dimensions(values: Iterable[str] | None) -> "list[Dimension]":
    """Names of scope dimensions. The service refuses one that it does not know."""
    return cast("list[Dimension]", [name.replace("-", "_") for name in listed(values)])


def metadata_of(pairs: Iterable[str] | None) -> dict[str, Any]:
    """`KEY=TEXT` gives text, and `KEY:=JSON` any other value."""
    metadata: dict[str, Any] = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise Failure(f"--metadata takes KEY=TEXT or KEY:=JSON, not {pair!r}.", Exit.BAD_INPUT)
        try:
            metadata[key.removesuffix(":")] = json.loads(value) if key.endswith(":") else value
        except ValueError as error:
            raise Failure(f"In --metadata {pair!r}, what follows := is not JSON.", Exit.BAD_INPUT) from error
    return metadata


def filters_of(
    where: Where = None,
    collections: Collections = None,
    source_ids: SourceIds = None,
    source_prefix: SourcePrefix = None,
) -> dict[str, Any]:
    """Those that were given. An empty one, as from an unset shell variable, is never taken for no filter."""
    filters: dict[str, Any] = {
        "collections": listed(collections) if collections else None,
        "source_ids": source_ids or None,
        "source_prefix": source_prefix,
    }
    if where is not None:
        advice = """Put it in single quotes, so that the shell leaves `$` alone: --where '{"sev": {"$gte": 3}}'"""
        try:
            filters["where"] = json.loads(where)
        except (ValueError, RecursionError) as error:
            raise Failure(f"--where is not JSON ({error}). {advice}", Exit.BAD_INPUT) from error
        # In double quotes, a shell turns "$gte" into "".
        if not isinstance(filters["where"], dict) or re.search(r'[{,]\s*""\s*:', where):
            raise Failure(f"--where must be a JSON object, with no empty key. {advice}", Exit.BAD_INPUT)
    return {name: value for name, value in filters.items() if value is not None}


def expiry_of(text: str) -> datetime | str:
    """The time that a span such as `30d` ends. Anything else is left for the service to read as a date."""
    if span := re.fullmatch(r"(\d{1,5})([smhdw])", text):
        unit = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}[span[2]]
        return datetime.now(timezone.utc) + timedelta(**{unit: int(span[1])})
    if text.isdecimal():
        raise Failure(f"--expires needs a unit, as in {text}d, or a date.", Exit.BAD_INPUT)
    return text


def confirm(question: str, yes: bool) -> None:
    """Go on only if the person agrees, or has said `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Failure(f"{question} There is no terminal to ask on: add --yes to go ahead.", Exit.BAD_INPUT)
    typer.confirm(question, abort=True, err=True)


BrainClient = Annotated["Client", MadeBy(connect)]
ServiceClient = Annotated["Client", MadeBy(connect, "home")]
"""For a command that is about no one brain."""
WholeScope = Annotated["Scope", MadeBy(scope_of)]
SessionScope = Annotated["Scope", MadeBy(scope_of, "project", "user_id", "agent_id", "session_id")]
ClaimScope = Annotated["Scope", MadeBy(scope_of, "project", "user_id", "agent_id", "session_id", "environment")]
GraphScope = Annotated["Scope", MadeBy(scope_of, "project", "user_id", "environment", "repositories")]
Filters = Annotated[dict[str, Any], MadeBy(filters_of)]
