"""`recallq hook`."""

import shutil
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from recallq.cli import options
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import line, note, say
from recallq.connection import DEFAULT_BRAIN, default_home
from recallq.errors import NotConnectedError, RecallqError
from recallq.hooks.hosts import HOSTS

app = typer.Typer(name="hook", help="Give a coding agent a memory of each project.", no_args_is_help=True)
HostName = Annotated[Literal["claude-code", "codex"], typer.Argument(metavar="HOST", help="claude-code or codex.")]


@app.command()
def install(
    host: HostName, brain: options.Brain = DEFAULT_BRAIN, user_id: options.UserId = None, home: options.Home = None
) -> None:
    """Add the hook to the host's settings, for all your projects. The rest of the settings stays."""
    from recallq.hooks.settings import set_command, settings_path

    # Not `python -m`, which would import from the project's own folder.
    program = shutil.which("recallq", path=sysconfig.get_path("scripts")) or shutil.which("recallq")
    if program is None:
        raise Failure("The host needs a `recallq` command to run, and there is none on the PATH.")
    options.scope_of(user_id=user_id)
    _check_brain(brain, user_id, home)
    given = {"brain": brain, "user-id": user_id, "home": home and home.absolute()}
    flags = [f"--{name}={value}" for name, value in given.items() if value]
    set_command(HOSTS[host], [str(Path(program).absolute()), "hook", host, *flags])
    say(f"The hook is in {line(settings_path(HOSTS[host]))}. New conversations will use the brain {brain}.")
    if host == "codex":
        note("Codex runs it once you have reviewed it: type /hooks there.")


def _check_brain(brain: str, user_id: str | None, home: Path | None) -> None:
    try:
        with options.connect(brain, home) as client:
            settings, pin = client.create_brain(), client.whoami().scope
    except NotConnectedError:
        note("No service answers. The hook will catch up once one does: start it with `recallq up`.")
        return
    if (settings.has_users or "user_id" in settings.require_scope) and not (user_id or (pin and pin.user_id)):
        raise Failure("This brain holds users' items. Say whose memory this is with --user-id.", Exit.BAD_INPUT)


@app.command()
def uninstall(host: HostName, home: options.Home = None) -> None:
    """Take the hook out of the host's settings, and revoke its tokens. What it stored stays."""
    from recallq.client import Client
    from recallq.hooks import saved
    from recallq.hooks.service import tokens_folder
    from recallq.hooks.settings import set_command, settings_path

    was = "was taken out of" if set_command(HOSTS[host], None) else "is not in"
    for record in tokens_folder(home or default_home()).glob("*"):
        if issued := saved.load(record):
            with suppress(RecallqError), Client(issued["url"], issued["token"], retries=0) as client:
                client.revoke_token(issued["id"])
        record.unlink(missing_ok=True)
    say(f"The hook {was} {line(settings_path(HOSTS[host]))}.")


@app.command()
def project(folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)] = Path()) -> None:
    """Print the name of a folder's project, for other commands' --project."""
    from recallq.hooks.projects import project_of

    say(line(project_of(folder)))


def _answer(context: typer.Context) -> None:
    """Answer this host's event, which is on standard input."""
    from recallq.hooks import events

    events.main(str(context.info_name), context.args)


for _name in HOSTS:
    _as_given = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(_name, add_help_option=False, context_settings=_as_given)(_answer)
