"""Each release fills a home folder and stops. Today's code then starts on that folder."""

import io
import json
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.service import Service, ok
from tests.stack import clean_environment, temporary_folder, wait_for

RELEASES = [
    "f7aa634",
    "a245c15",
]
"""The commit of each release. Adding one here puts it under all the tests in this folder."""

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PACKAGE_FOLDERS = ("api", "client", "deploy", "shared", "workers")
UNFINISHED = {"id": "late", "text": "The night ferry to Skerry leaves at 23:40.", "scope": {"user_id": "ana"}}


@dataclass(frozen=True)
class Code:
    """One version of recallq, which runs ahead of the installed one."""

    root: Path

    @classmethod
    def of_commit(cls, commit, folder):
        taken = subprocess.run(["git", "archive", commit, *PACKAGE_FOLDERS], cwd=ROOT, capture_output=True)
        assert taken.returncode == 0, f"This clone lacks the release {commit}. Run `git fetch --unshallow`."
        with tarfile.open(fileobj=io.BytesIO(taken.stdout)) as archive:
            archive.extractall(folder, filter="data")
        return cls(folder)

    def _environment(self):
        return clean_environment() | {"PYTHONPATH": ":".join(str(self.root / name) for name in PACKAGE_FOLDERS)}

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
    unfinished_jobs: list
    notes_stored_at: str


@pytest.fixture(scope="package", params=RELEASES)
def upgrade(request):
    with temporary_folder() as folder:
        released, today, home = Code.of_commit(request.param, folder / "code"), Code(ROOT), folder / "home"
        with released.up(home) as service:
            surface = released.run("surface.py", service)
            tokens = released.run("program.py", service, "store", "old", folder / "old.recallq")
            held = released.run("program.py", service, "read", "old")
            noted_at = released.run("cut_notes.py", service, "notes", folder / "notes.recallq")
            jobs = _leave_writes_unfinished(service)
        with today.up(home) as service:
            ok(service.patch("/v1/fleet/queues/ingest", json={"paused": False}))
            yield Upgrade(released, today, service, folder, surface, held, tokens, jobs, noted_at)


def _leave_writes_unfinished(service):
    ok(service.put("/v1/brains/interrupted", json={}))
    ok(service.patch("/v1/fleet/queues/ingest", json={"paused": True}))

    def a_write_waits():
        probe = service.post("/v1/brains/interrupted/sources?wait=2", json={"sources": [{"text": "A probe."}]})
        return ok(probe)["status"] == "queued"

    wait_for(a_write_waits, "the pause")
    jobs = [
        ok(service.post("/v1/brains/interrupted/sources", json={"sources": [UNFINISHED]})),
        ok(service.post("/v1/brains/interrupted/files", files={"file": ("tides.md", b"High tide is at noon.")})),
    ]
    assert [ok(service.get(f"/v1/jobs/{job['id']}?wait=0.3"))["status"] for job in jobs] == ["queued", "queued"]
    return jobs
