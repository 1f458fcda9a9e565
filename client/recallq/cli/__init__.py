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

from recallq.cli.failure import EXIT_CODES, reported

_HELP = """Store documents, conversations, claims and code. Ask, and get a small context that quotes its sources.

Start with `recallq up`. Then, in another terminal, `recallq add FOLDER` and `recallq ask "QUESTION"`."""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"recallq {version('recallq')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def _application(modules: Iterable[str]) -> typer.Typer:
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
    return root


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    modules = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    # A command in the module of its own name starts without loading the others.
    wanted = arguments[0] if arguments else ""
    command = typer.main.get_command(_application([wanted] if wanted in modules else []))
    if wanted not in getattr(command, "commands", {}):
        command = typer.main.get_command(_application(modules))
    with reported():
        command.main(arguments, prog_name="recallq")
