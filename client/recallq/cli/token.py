"""`recallq token`."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.terminal import note, print_json, print_list, say
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.wire.access import Role

app = Commands(name="token", help="Issue and revoke tokens, and read the audit log.", no_args_is_help=True)


def _roles(grants: list[str]) -> "dict[str, Role]":
    roles: dict[str, Any] = {}
    for grant in grants:
        brain, _, role = grant.rpartition("=")
        if role not in ("reader", "writer", "admin"):
            raise typer.BadParameter("give BRAIN=reader, BRAIN=writer or BRAIN=admin.", param_hint="--role")
        roles[brain or DEFAULT_BRAIN] = role
    return roles


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will hold it.")],
    scope: options.WholeScope,
    client: options.ServiceClient,
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="BRAIN=ROLE", help="reader, writer or admin of a brain. Repeat it for more brains."),
    ] = None,
    fleet_admin: Annotated[bool, typer.Option("--fleet-admin", help="Allow everything, on every brain.")] = False,
    trusted: Annotated[bool, typer.Option("--trusted", help="What it writes passes --trusted-only.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Let it read old versions.")] = False,
    expires: Annotated[str | None, typer.Option(metavar="WHEN", help="A span such as 12h or 30d, or a date.")] = None,
    requests_per_minute: Annotated[int | None, typer.Option(help="Limit its rate.")] = None,
    as_json: options.Json = False,
) -> None:
    """Issue a token and print it, this once. Scope options pin it: its holder cannot widen them.

    For example: `recallq token create support-bot --role support=writer --expires 90d`
    """
    issued = client.create_token(
        name,
        _roles(options.listed(role)),
        fleet_admin=fleet_admin,
        trusted=trusted,
        history=history,
        expires_at=None if expires is None else options.expiry_of(expires),
        requests_per_minute=requests_per_minute,
        scope=scope,
    )
    if as_json:
        print_json(issued)
    else:
        note(f"Issued {issued.id}. Keep the token now, because it is not shown again.")
        say(issued.token)


@app.command("list")
def list_tokens(client: options.ServiceClient, as_json: options.Json = False) -> None:
    """List the tokens that you may revoke."""
    fields = ("id", "name", "roles", "fleet_admin", "scope", "trusted", "history", "expires_at", "revoked_at")
    print_list(client.tokens(), fields, as_json, "There are no tokens.")


@app.command()
def revoke(
    id: Annotated[str, typer.Argument(help="As in `recallq token list`.")], client: options.ServiceClient
) -> None:
    """End a token at once."""
    client.revoke_token(id)
    say(f"Revoked {id}.")


@app.command()
def audit(
    client: options.ServiceClient,
    brain: Annotated[str | None, typer.Option("--brain", "-b", metavar="NAME", help="Only this brain's.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="At most this many.")] = 100,
    as_json: options.Json = False,
) -> None:
    """Show the audit log, newest first."""
    entries = islice(client.audit(brain=brain), limit)
    print_list(entries, ("at", "actor", "action", "brain", "details"), as_json, "The log is empty.")
