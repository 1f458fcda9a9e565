"""Each release fills a home folder, and is still running when today's code migrates it. Today's then starts there."""

import io
import json
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
import pytest

from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_shared.migrations import migrate
from tests.chat_model import ChatModel
from tests.provider import KEY
from tests.releases.folder import FILES
from tests.service import Brain, Service, ok
from tests.stack import clean_environment, temporary_folder, wait_for
from tests.uploading import fill

RELEASES = [
    "f7aa634",
    "a245c15",
]
"""The commit of each release. Adding one here puts it under all the tests in this folder."""

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PACKAGE_FOLDERS = ("api", "client", "deploy", "shared", "workers")
UNFINISHED = {"id": "late", "text": "The night ferry to Skerry leaves at 23:40.", "scope": {"user_id": "ana"}}
ERASED = "The safe's code is a palindrome."
_UNFINISHED_JOBS = "finished_at IS NULL AND brain_id = (SELECT id FROM brains WHERE name = 'interrupted')"


@dataclass(frozen=True)
class Code:
    """One version of recallq, which runs ahead of the installed one."""

    root: Path
    settings: dict = field(default_factory=dict)

    @classmethod
    def of_commit(cls, commit, folder, **settings):
        taken = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        assert taken.returncode == 0, f"This clone lacks the release {commit}. Run `git fetch --unshallow`."
        with tarfile.open(fileobj=io.BytesIO(taken.stdout)) as archive:
            archive.extractall(folder, filter="data")
        return cls(folder, settings)

    def _environment(self):
        path = ":".join(str(self.root / name) for name in PACKAGE_FOLDERS)
        return clean_environment() | self.settings | {"PYTHONPATH": path}

    def command(self, *arguments):
        argv = [sys.executable, "-P", "-m", "recallq", *arguments]
        ran = subprocess.run(argv, env=self._environment(), capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr[-4000:]

    def run(self, script, service, *arguments):
        """Run a script of this folder against a service, and return the JSON that it prints."""
        address = {"RECALLQ_URL": str(service.base_url), "RECALLQ_TOKEN": service.headers["Authorization"].split()[1]}
        command = [sys.executable, "-P", HERE / script, *arguments]
        ran = subprocess.run(command, env=self._environment() | address, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr[-4000:]
        return json.loads(ran.stdout)

    @contextmanager
    def up(self, home):
        """`recallq up` on a home folder, as its fleet admin."""
        log, connection = home.with_suffix(".log"), home / "connection.json"
        command = [sys.executable, "-P", "-m", "recallq", "up", "--home", home, "--port", "0"]
        with (
            log.open("wb") as output,
            subprocess.Popen(command, env=self._environment(), stdout=output, stderr=output) as process,
        ):
            try:
                wait_for(lambda: process.poll() is not None or connection.exists(), "`recallq up`", 240)
                assert process.poll() is None, log.read_text()
                found = json.loads(connection.read_text())
                with Service(found["url"], found["token"]) as service:
                    yield service
            finally:
                process.terminate()


@dataclass(frozen=True)
class Upgrade:
    released: Code
    today: Code
    service: Service
    """Today's code, on the home that the release left."""
    folder: Path
    surface: dict
    """What the release offered."""
    held: dict
    """What the release said that it held."""
    tokens: dict
    notes: dict
    """When `cut_notes.py` had stored its notes, and how the release quoted them."""
    continuation: str
    unfinished_jobs: list
    after_migration: dict
    """What the release's own processes did once today's code had migrated their database."""


def database_url(home):
    return Postgres(Home(home).data).url()


@pytest.fixture(scope="package", params=RELEASES)
def upgrade(request):
    with temporary_folder() as folder, ChatModel() as model:
        chat_models = json.dumps({"chat": {"url": model.url, "model": "stand-in", "key_env": "CHAT_KEY"}})
        settings = {"RECALLQ_CHAT_MODELS": chat_models, "CHAT_KEY": KEY}
        released, today = Code.of_commit(request.param, folder / "code", **settings), Code(ROOT, settings)
        home = folder / "home"
        with released.up(home) as service, psycopg.connect(database_url(home), autocommit=True) as database:
            surface = released.run("surface.py", service)
            tokens = released.run("program.py", service, "store", "old", folder / "old.recallq")
            held = released.run("program.py", service, "read", "old")
            notes = released.run("cut_notes.py", service, "notes", folder / "notes.recallq")
            released.command("add", fill(folder / "docs", FILES), "--project=hr", "--brain=folder", "--home", home)
            continuation = Brain(service, "old").recall("vault", iterative={})["iterative"]["continuation"]
            if "recallq backup" in surface["accepts"]:
                released.command("backup", folder / "old.backup", "--home", home)
            jobs = _leave_work_unfinished(service, database)
            migrate(database_url(home))
            after = _try_released_processes(service, database)
        with today.up(home) as service:
            yield Upgrade(released, today, service, folder, surface, held, tokens, notes, continuation, jobs, after)


@pytest.fixture
def database(upgrade):
    with psycopg.connect(database_url(upgrade.folder / "home"), autocommit=True) as connection:
        yield connection


def _leave_work_unfinished(service, database):
    """Two writes and a purge that are not due yet, and an ingest worker that is ready to take them."""
    brain = Brain(service, "interrupted")
    ok(service.put(brain.path, json={}))
    brain.add({"id": "secret", "text": ERASED})
    ok(service.patch("/v1/fleet/queues/ingest", json={"paused": True}))
    wait_for(lambda: ok(brain.post("sources?wait=1", {"sources": [{"text": "A probe."}]}))["status"] == "queued")
    jobs = [
        ok(service.post(f"{brain.path}/files", files={"file": ("tides.md", b"High tide is at noon.")})),
        ok(brain.post("sources", {"sources": [UNFINISHED]})),
    ]
    ok(service.delete(brain.url("sources", "secret")))
    database.execute(f"UPDATE jobs SET due_at = now() + interval '1 day' WHERE {_UNFINISHED_JOBS}")
    ok(service.patch("/v1/fleet/queues/ingest", json={"paused": False}))
    return jobs


def _try_released_processes(service, database):
    database.execute(f"UPDATE jobs SET due_at = now() WHERE {_UNFINISHED_JOBS}")
    brain = Brain(service, "old")
    replies = {
        "readyz": service.get("/readyz"),
        "cached recall": brain.submit("vault", iterative={}),
        "listing": brain.get("sources"),
        "export": brain.get("export"),
        "write": brain.post("sources", {"sources": [{"text": "Stored by the wrong release."}]}),
        "erasure": service.delete(brain.url("sources", "runbook")),
        "new brain": service.put("/v1/brains/too-late", json={}),
        "new token": service.post("/v1/tokens", json={"name": "too late", "fleet_admin": True}),
    }
    # A worker looks for due jobs every second.
    time.sleep(2.5)
    untouched = f"SELECT kind FROM jobs WHERE {_UNFINISHED_JOBS} AND lease = 0"
    return {
        "statuses": {name: reply.status_code for name, reply in replies.items()},
        "untouched jobs": {kind for (kind,) in database.execute(untouched)},
    }
