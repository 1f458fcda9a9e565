import io
import json
import shlex
from dataclasses import dataclass

import pytest

from recallq import Client
from recallq.cli import main

BRIDGE = [
    {"id": "billing", "title": "Billing service", "text": "The billing service is owned by the Kestrel Team."},
    {"id": "kestrel", "title": "Kestrel Team", "text": "The Kestrel Team is led by Imogen Achebe."},
    {"id": "imogen", "title": "Imogen Achebe", "text": "Imogen Achebe works from the Lisbon office."},
    {"id": "lunch", "text": "Lunch is served at noon on the third floor."},
]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def bridged(brain):
    """A brain in which each of three documents leads to the next."""
    brain.add(*BRIDGE)
    return brain


@pytest.fixture
def client(stack, brain):
    with Client(stack.url, stack.token, brain=brain.name) as client:
        yield client


@pytest.fixture
def environment(stack, brain, monkeypatch, tmp_path):
    """The variables by which a client or a command finds the shared stack."""
    variables = {"URL": stack.url, "TOKEN": stack.token, "BRAIN": brain.name, "HOME": str(tmp_path / "home")}
    for name, value in variables.items():
        monkeypatch.setenv(f"RECALLQ_{name}", value)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def recallq(environment, capsys, monkeypatch):
    """Runs a command line in this process."""

    def run(command, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(command))
        return Ran(ended.value.code, *capsys.readouterr())

    return run
