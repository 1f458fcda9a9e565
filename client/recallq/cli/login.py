"""`recallq login`, `logout`, `whoami` and `link`."""

import os
import sys
from typing import Annotated

import typer

from recallq.cli import options
from recallq.cli.terminal import note, print_fields, print_json, say
from recallq.connection import LOGIN_FILE, Connection, default_home, find_connection

app = typer.Typer()


@app.command()
def login(
    url: Annotated[str, typer.Argument(help="Such as https://recall.example.com")], home: options.Home = None
) -> None:
    """Use a remote service from now on. The token is asked for, or read from standard input."""
    from recallq.client import Client

    # Never an argument, which other users and the shell's history would see.
    token = typer.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    connection = Connection.checked(url, token)
    with Client(connection.url, connection.token, retries=1) as client:
        holder = client.whoami()
    connection.write((home or default_home()) / LOGIN_FILE)
    say(f"Logged in to {connection.url} as {holder.name}.")
    if connection.url.startswith("http:") and not connection.is_local:
        note("This URL is plain HTTP, so the token crosses the network unencrypted.")
    if os.environ.get("RECALLQ_URL") or os.environ.get("RECALLQ_TOKEN"):
        note("RECALLQ_URL and RECALLQ_TOKEN outrank a login. Unset them to use it.")


@app.command()
def logout(home: options.Home = None) -> None:
    """Forget the login, and use the local service again. The token itself stays valid."""
    try:
        ((home or default_home()) / LOGIN_FILE).unlink()
    except FileNotFoundError:
        say("There was no login.")
    else:
        say("Logged out.")


@app.command()
def whoami(as_json: options.Json = False, home: options.Home = None) -> None:
    """Show which service is in use, and what your token may do there."""
    with options.connect(home=home) as client:
        token = client.whoami()
    if as_json:
        print_json(token)
    else:
        print_fields([("service", find_connection(home=home).url), *token])


@app.command()
def link(home: options.Home = None) -> None:
    """Print a new link that signs one browser in to the workbench and the dashboard, with your token's rights."""
    with options.connect(home=home) as client:
        code = client._send("POST", "/v1/sessions/links").json()["code"]
    say(f"{find_connection(home=home).url}/#signin={code}")
    note("It works once, within 12 hours.")
