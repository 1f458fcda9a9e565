"""`recallq-client`, built as a wheel and installed by itself, on Python 3.10 where the machine has one."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.stack import clean_environment

ROOT = Path(__file__).parents[2]
PROGRAM = """
from recallq import Client

with Client(brain="client-alone") as client:
    client.create_brain()
    client.add("The ferry leaves at noon.", id="ferry")
    print(client.recall("when does the ferry leave?").context.items[0].text)
"""


class Environment:
    def __init__(self, folder, stack):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        self.variables = clean_environment() | {"RECALLQ_URL": stack.url, "RECALLQ_TOKEN": stack.token}
        oldest = shutil.which("python3.10")
        usable = oldest and self.run(oldest, "-V").returncode == 0
        self.uv("venv", "--python", oldest if usable else sys.executable, "venv")
        self.uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT / "client")
        [self.wheel] = folder.glob("*.whl")

    def run(self, *argv):
        return subprocess.run(argv, cwd=self.folder, env=self.variables, capture_output=True, text=True)

    def output(self, *argv):
        ran = self.run(*argv)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def refusal(self, *argv):
        ran = self.run(*argv)
        assert ran.returncode == 1
        return ran.stderr

    def uv(self, *argv):
        return self.output(find_uv_bin(), *argv)

    def pip(self, *argv):
        return self.uv("pip", *argv, "--python", self.bin / "python")


@pytest.fixture
def alone(tmp_path, stack):
    return Environment(tmp_path, stack)


def test_the_client_recalls_with_few_packages_and_its_extra_adds_the_command_line(alone):
    python, recallq = alone.bin / "python", alone.bin / "recallq"
    alone.pip("install", alone.wheel)
    assert len(json.loads(alone.pip("list", "--format", "json"))) <= 15
    assert alone.output(python, "-c", PROGRAM) == "The ferry leaves at noon.\n"
    assert alone.refusal(recallq, "ask", "when?").startswith("Error: The command line needs `typer`")
    assert "Add the `cli` extra" in alone.refusal(python, "-c", "import recallq; recallq.Client().publish('a', '.')")

    alone.pip("install", f"{alone.wheel}[cli]")
    assert "The ferry leaves at noon." in alone.output(recallq, "ask", "--brain", "client-alone", "ferry")
    assert alone.output(recallq, "--version").startswith("recallq 0.")
    assert alone.refusal(recallq, "up").startswith("Error: This command runs or examines the servers")
    every_module = """
import importlib, pkgutil, recallq
for module in pkgutil.walk_packages(recallq.__path__, "recallq."):
    if not module.name.startswith("recallq.integrations."):
        importlib.import_module(module.name)
"""
    alone.output(python, "-c", every_module)
