"""The faults that acknowledged writes must outwait: a failing embedding service, and a full disk."""

import errno
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import psycopg

from bench.drill.ledger import gauge_name
from bench.drill.traffic import ENDED
from tests.stack import temporary_folder, wait_for

MODEL = "hosted"
_WRITTEN_TABLES = ("jobs", "versions", "items", "descriptions", "postings", "vectors")
_GIVE_UP_AFTER = 120


def _write_manual(traffic, **settings):
    """To a brain of its own: enough text for several calls, and for new pages in every table."""
    brain = f"/v1/brains/{traffic.new_name().lower()}"
    text = "\n\n".join(f"# {gauge_name(f'{brain} {n}')}\n\nOil the hinges of gate {n}." for n in range(100))
    traffic.insist("PUT", brain, json=settings)
    return traffic.insist("POST", f"{brain}/sources", json={"sources": [{"text": text}]}).json()["id"]


def _wait_until(traffic, job_id, condition, what):
    def job_if_so():
        job = traffic.insist("GET", f"/v1/jobs/{job_id}").json()
        return job if condition(job) or job["status"] in ENDED else None

    return wait_for(job_if_so, what, _GIVE_UP_AFTER, interval=0.1)


def _expect_waiting(traffic, job_id, code):
    job = _wait_until(traffic, job_id, lambda job: job["waiting"], f"a write to wait with {code}")
    if (job["waiting"] or {}).get("code") != code:
        traffic.ledger.violation("cause not told", f"{code}: {job}")


def _expect_success(traffic, job_id):
    job = _wait_until(traffic, job_id, lambda job: False, "a write to outlast the outage")
    if job["status"] != "succeeded":
        traffic.ledger.violation("source lost", f"{job['id']}: {job['error']}")


@contextmanager
def embedding_outage(fleet):
    """The service answers one call, and then only 503."""
    traffic, provider = fleet.traffic, fleet.provider
    provider.reset()
    provider.answering = lambda texts: len(provider.calls) > 1 and (503, {}, {})
    job_id = _write_manual(traffic, embedding=MODEL)
    _expect_waiting(traffic, job_id, "embedding_unavailable")
    yield
    provider.answering = None
    _expect_success(traffic, job_id)
    if len(provider.paid) != len(set(provider.paid)):
        traffic.ledger.violation("paid twice", f"{len(provider.paid)} texts for {len(set(provider.paid))}")


@cache
def why_no_mounting():
    with temporary_folder() as folder:
        try:
            with _small_disk(folder):
                return None
        except (OSError, subprocess.CalledProcessError):
            return "Mounting a tmpfs takes root."


@contextmanager
def full_disk(fleet):
    """The tables that a write fills are moved to a small file system, and a file takes all its room.

    The write-ahead log keeps its room. Without that, PostgreSQL stops, which is another of the faults.
    """
    traffic = fleet.traffic
    with _tables_on_small_disk(fleet.stack.servers.database_url) as disk:
        traffic.insist("PATCH", "/v1/fleet/queues/ingest", json={"paused": True})
        job_id = _write_manual(traffic)
        _fill(disk / "ballast")
        traffic.insist("PATCH", "/v1/fleet/queues/ingest", json={"paused": False})
        _expect_waiting(traffic, job_id, "disk_full")
        if (ready := traffic.insist("GET", "/readyz").json()).get("warning") != "disk_full":
            traffic.ledger.violation("cause not told", f"/readyz: {ready}")
        yield
        (disk / "ballast").unlink()
        _expect_success(traffic, job_id)


@contextmanager
def _tables_on_small_disk(database_url):
    with psycopg.connect(database_url, autocommit=True) as database, ExitStack() as undo:
        # A tablespace inside the data folder, so that the replica has one of its own.
        database.execute("SET allow_in_place_tablespaces = on")
        database.execute("CREATE TABLESPACE small LOCATION ''")
        undo.callback(database.execute, "DROP TABLESPACE small")
        located = "SELECT pg_tablespace_location(oid) FROM pg_tablespace WHERE spcname = 'small'"
        data_folder = Path(f"/proc/{database.info.backend_pid}/cwd").resolve()
        [disk] = (data_folder / database.execute(located).fetchone()[0]).iterdir()
        undo.enter_context(_small_disk(disk))
        undo.callback(database.execute, "CHECKPOINT")
        for table in _WRITTEN_TABLES:
            database.execute(f"ALTER TABLE {table} SET TABLESPACE small")
            undo.callback(database.execute, f"ALTER TABLE {table} SET TABLESPACE pg_default")
        yield disk


@contextmanager
def _small_disk(folder):
    owner = folder.stat()
    options = f"size=128m,mode=700,uid={owner.st_uid},gid={owner.st_gid}"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True, capture_output=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def _fill(path):
    with path.open("wb", buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
