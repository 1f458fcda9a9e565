"""`recallq demo`."""

from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

from recallq.cli.failure import Exit, Failure
from recallq.cli.options import Home
from recallq.cli.terminal import note, say
from recallq.connection import CONNECTION_FILE, Connection, default_home

BRAIN = "demo"
QUESTION = "Who looks after the place where Checkout keeps its orders?"


def demo(home: Home = None) -> None:
    """Load a small sample, and answer a question that takes two hops.

    It uses the running `recallq up`; if there is none, it starts the system and stops it afterwards.
    """
    from recallq_deploy.errors import HomeInUseError
    from recallq_deploy.local import running

    folder = home or default_home()
    with ExitStack() as started:
        try:
            connection = started.enter_context(running(folder, 0, note)).connection
            next_step = "Next, start it with `recallq up`, and in another terminal run"
        except HomeInUseError:
            connection = _connection_of_running_system(folder)
            next_step = "Next, run"
        _load_and_ask(connection)
    say(f'\n{next_step} `recallq add FOLDER` and `recallq ask "QUESTION"`.')


def _connection_of_running_system(folder: Path) -> Connection:
    if connection := Connection.read(folder / CONNECTION_FILE):
        return connection
    raise Failure(f"The recallq in {folder} is starting or stopping. Try again in a moment.", Exit.NO_SERVICE)


def _load_and_ask(connection: Connection) -> None:
    from recallq.cli.context import print_result
    from recallq.client import Client

    pages = []
    for file in sorted(files(__package__).joinpath("sample").iterdir(), key=lambda file: file.name):
        text = file.read_text(encoding="utf-8")
        pages.append({"id": file.name, "title": text.partition("\n")[0].removeprefix("# "), "text": text})
    with Client(connection.url, connection.token, brain=BRAIN) as client:
        note(f"Loading {len(pages)} pages of an imaginary shop's handbook into the brain `{BRAIN}`")
        client.create_brain()
        client.add_many(pages)
        say(f'\n$ recallq ask "{QUESTION}" --brain {BRAIN} --limit 2\n')
        print_result(client.recall(QUESTION, limit=2))
