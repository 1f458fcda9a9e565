"""One brain's slow work holds up no other brain's, and stops once nobody wants it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import psycopg
import pytest

from recallq_api.routes.claims import claim_rows
from recallq_shared.claims.revisions import view_of
from recallq_shared.filters.where import parse_where
from recallq_shared.storage.brains import read_brain_state
from recallq_workers.index import filtering
from recallq_workers.index.eligible import eligibility_mask
from recallq_workers.index.mirror import Mirror
from tests.memory import propose
from tests.service import cited, ok, problem
from tests.stack import wait_for

FRESH = {"headers": {"Cache-Control": "no-cache"}, "channels": ["lexical"]}
SLOW_SHEET = "a,b\n" + "1,2\n" * 1_000_000


@pytest.fixture
def database(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        yield connection


def id_of(database, brain):
    return database.execute("SELECT id FROM brains WHERE name = %s", [brain.name]).fetchone()[0]


@contextmanager
def holding(stack, statement, *params):
    with psycopg.connect(stack.database_url) as connection:
        connection.execute(statement, params)
        yield


def blocked(database, pool):
    """The most connections that wait with one statement. A worker's chore may wait beside them, with another."""
    query = (
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = %s AND wait_event_type = 'Lock' GROUP BY query"
    )
    return max((count for (count,) in database.execute(query, [f"recallq-{pool}"])), default=0)


def upload(brain, name, content):
    return ok(brain.service.post(f"{brain.path}/files", files=[("file", (name, content))]))


def test_a_recall_passes_another_brains_that_is_stuck_reading_its_scope(stack, service, brain, database):
    quiet = service.new_brain()
    for each in (brain, quiet):
        each.add({"id": "mill", "text": "The mill was restored."})
    assert cited(quiet.recall("mill", **FRESH)) == ["mill"]
    with holding(stack, "LOCK TABLE items"):
        stuck = ok(brain.submit("mill", deadline_seconds=60, **FRESH))
        wait_for(lambda: blocked(database, "lexical"))
        passing = ok(quiet.submit("mill", deadline_seconds=60, **FRESH))
        wait_for(lambda: ok(service.get(f"/v1/jobs/{passing['id']}"))["stages"][0]["status"] == "succeeded")
        assert ok(service.get(f"/v1/jobs/{stuck['id']}"))["stages"][0]["status"] == "running"
    assert [cited(service.ended(job)["result"]) for job in (stuck, passing)] == [["mill"]] * 2


class CountingReader:
    def __init__(self, connection):
        self.connection, self.statements, self.mirror = connection, 0, Mirror(0, 0)

    def rows(self, query, params, replan=False):
        self.statements += 1
        cursor = psycopg.ClientCursor(self.connection) if replan else self.connection.cursor(binary=True)
        return cursor.execute(query, params).fetchall()


@pytest.mark.parametrize(("padding", "reads"), [("", 1), ("x" * 600, 3)])
def test_a_new_key_in_a_filter_is_read_only_if_long_metadata_has_it(brain, database, padding, reads):
    labels = [{"a": n, "b": n, "c": n, "in": {"d": n}, "padding": padding * (n % 2)} for n in range(6)]
    brain.add(*({"text": f"Note {n}.", "metadata": metadata} for n, metadata in enumerate(labels)))
    reader, view = CountingReader(database), view_of(read_brain_state(database, id_of(database, brain)), {})
    mask = eligibility_mask(reader, view)
    reader.statements = 0

    def count(where):
        return filtering.filtered(reader, view, "all", mask, parse_where(where)).count

    assert count({"a": {"$lt": 4}}) == 4
    assert count({"$or": [{f"absent{n}": 1} for n in range(16)]}) == 0
    assert reader.statements == 1
    assert count({"b": {"$gt": 0}, "c": {"$lt": 3}}) == 2
    assert [count({key: 5}) for key in ("in.d", "in.e", "in.d.f", "a", "b")] == [1, 0, 0, 1, 1]
    assert reader.statements == reads


def test_listing_conflicts_reads_no_claims_of_other_users_or_that_hold_together(brain, database):
    brain.add({"id": "note", "text": "Things were said."})
    for n in range(16):
        ok(propose(brain, f"Ana|likes|thing {n}", "note", multi_valued=True))
    for n in range(16):
        ok(propose(brain, f"user|lives in|town {n}", "note", scope={"user_id": f"u{n}"}))
    rival = ok(propose(brain, "user|lives in|Oslo", "note", scope={"user_id": "u3"}))
    access = SimpleNamespace(pin={}, brain=SimpleNamespace(id=id_of(database, brain)), token_id="", history=True)
    unset = dict.fromkeys(("review", "lifecycle", "freshness", "subject", "source", "standing"))
    with database.transaction():
        database.execute("SET LOCAL enable_seqscan = off")
        listed = claim_rows(database, access, "list", conflicted=True, after="", limit=100, **unset)
        [read] = database.execute("SELECT pg_stat_get_xact_tuples_returned('claims_by_topic'::regclass)").fetchone()
    assert {row["id"] for row in listed} == {rival["id"], *rival["conflicts"]} != {rival["id"]}
    assert 0 < read <= 33


def test_slow_files_hold_up_no_other_upload_or_purge_and_stop_when_they_are_unwanted(stack, service, brain, database):
    quiet, doomed, worker = service.new_brain(), service.new_brain(), psutil.Process(stack.workers["ingest"].pid)

    def frozen_reader(name):
        """Its job, and its process, which will never answer."""
        others, job = set(worker.children()), upload(brain, name, SLOW_SHEET)
        [reader] = wait_for(lambda: set(worker.children()) - others)
        wait_for(lambda: reader.memory_info().rss > 150 * 2**20, "the reader to be well into the file")
        reader.suspend()
        return job, reader

    (cancelled, first), (erased, second) = frozen_reader("1.csv"), frozen_reader("2.csv")
    third = upload(brain, "3.md", "It waits for its brain's own files.")
    assert service.ended(upload(quiet, "a.md", "Quick."))["error"] is None
    doomed_id = id_of(database, doomed)
    ok(service.delete(doomed.path))
    wait_for(lambda: not database.execute("SELECT FROM brains WHERE id = %s", [doomed_id]).rowcount, "the purge")
    assert ok(service.get(f"/v1/jobs/{third['id']}"))["result"] is None

    ok(service.delete(f"/v1/jobs/{cancelled['id']}"))
    wait_for(lambda: not first.is_running())
    assert service.ended(third)["status"] == "succeeded"
    assert second.is_running()
    ok(service.delete(brain.url("sources", "2.csv")))
    wait_for(lambda: not second.is_running())
    assert service.ended(erased)["status"] == "succeeded"
    _, last = frozen_reader("4.csv")
    ok(service.delete(brain.path))
    wait_for(lambda: not last.is_running())


def test_cutting_stops_when_its_source_is_erased(stack, service, brain, database):
    text = "\n\n".join(f"Petra Lindqvist restored mill {n} in Uppsala." for n in range(160_000))
    job = ok(brain.post("sources", {"sources": [{"id": "long", "text": text}]}))
    begun = "SELECT FROM jobs WHERE id = %s AND lane = 'bulk' AND attempts = 1"
    wait_for(lambda: database.execute(begun, [job["id"]]).rowcount)
    ok(service.delete(brain.url("sources", "long")))
    # A step that went on to its end would need this lock, to learn that it had worked for nothing.
    with holding(stack, "SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE", brain.name):
        wait_for(lambda: ok(service.get(f"/v1/jobs/{job['id']}"))["status"] == "succeeded")


def test_requests_that_wait_for_their_brains_lock_leave_connections_for_other_brains(stack, service, brain, database):
    quiet = service.new_brain()
    brain.add(*({"id": f"n{n}", "text": f"Note {n}."} for n in range(20)))
    with ThreadPoolExecutor(40) as pool:
        with holding(stack, "SELECT FROM brains WHERE name = %s FOR UPDATE", brain.name):
            replies = [pool.submit(service.delete, brain.url("sources", f"n{n}")) for n in range(20)]
            replies += [pool.submit(brain.post, "sources", {"sources": [{"text": f"More {n}."}]}) for n in range(20)]
            wait_for(lambda: min(blocked(database, "primary"), blocked(database, "jobs")) >= 8)
            quiet.add({"id": "mill", "text": "The mill was restored."})
            assert [source["id"] for source in ok(quiet.get("sources"))["items"]] == ["mill"]
            assert (blocked(database, "primary"), blocked(database, "jobs")) == (8, 8)
        assert all(reply.result().is_success for reply in replies)


def test_a_brains_exports_hold_at_most_four_connections(stack, service, brain, database):
    with ThreadPoolExecutor(4) as pool:
        with holding(stack, "LOCK TABLE messages"):
            exports = [pool.submit(brain.get, "export") for _ in range(4)]
            wait_for(lambda: blocked(database, "export") == 4)
            assert problem(brain.get("export"))[:2] == (429, "too_many_exports")
        assert all(export.result().is_success for export in exports)
    assert brain.get("export").is_success
