"""The command line. A module or package here adds its commands by defining `app = typer.Typer()`.

Help and completion import every one of them, so each keeps its slow imports inside its commands.
"""

import importlib
import io
import pkgutil
import sys
from collections.abc import Iterable
from typing import Annotated

import typer
from typer.core import TyperCommand, TyperGroup

from recallq.cli.failure import EXIT_CODES, reported
from recallq.installation import installed_version

_HELP = """Store documents, conversations, claims and code. Ask, and get a small context that quotes its sources.

Start with `recallq up`. Then, in another terminal, `recallq add FOLDER` and `recallq ask "QUESTION"`."""
_SECTIONS = {
    "Ask": ("ask", "followup", "mcp", "hook"),
    "Store": ("add", "source", "claim", "user", "brain", "models", "extraction", "erase", "export", "import"),
    "Code and graphs": ("repo", "graph"),
    "Access": ("login", "logout", "whoami", "link", "token", "task", "operation"),
    "Run": ("up", "demo", "doctor", "backup", "restore", "serve", "worker", "migrate", "fleet", "usage", "eval"),
}
"""How the help lists the commands. One that is not named here comes last."""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"recallq {installed_version()}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def _commands(modules: Iterable[str]) -> TyperGroup:
    root = typer.Typer(
        callback=_root,
        help=_HELP,
        epilog=EXIT_CODES,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in modules:
        if app := getattr(importlib.import_module(f"{__name__}.{name}"), "app", None):
            root.add_typer(app)
    group = typer.main.get_command(root)
    assert isinstance(group, TyperGroup)
    sections = {name: section for section, names in _SECTIONS.items() for name in names}
    group.commands = {name: group.commands[name] for name in (*sections, *group.commands) if name in group.commands}
    for name, command in group.commands.items():
        assert isinstance(command, TyperCommand | TyperGroup)
        command.rich_help_panel = sections.get(name, "More")
    return group


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Two thirds of the time to import httpx goes on its own command line, which it can do without.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    modules = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    # A command in the module of its own name starts without loading the others.
    wanted = arguments[0] if arguments else ""
    command = _commands([wanted] if wanted in modules else [])
    if wanted not in command.commands:
        command = _commands(modules)
    with reported():
        command.main(arguments, prog_name="recallq")
