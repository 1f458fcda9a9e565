"""A string is planted and erased, while others read and write. Then every byte that the service holds is searched."""

import secrets
import threading
import zlib
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import msgspec
import psycopg
import pytest
import redis

from recallq_shared.jobs.runs.results import StoredResult
from tests.memory import erase, propose, purged, review
from tests.service import ALL_USERS, cited, ok
from tests.stack import wait_for

_READ = {
    b"string": lambda r, key: r.get(key),
    b"hash": lambda r, key: {name: opened(name, value) for name, value in r.hgetall(key).items()},
    b"list": lambda r, key: r.lrange(key, 0, -1),
    b"set": lambda r, key: r.smembers(key),
    b"zset": lambda r, key: r.zrange(key, 0, -1),
    b"none": lambda r, key: None,
}


def opened(name, value):
    return (value, msgspec.msgpack.decode(value, type=StoredResult).body()) if name == b"result" else value


def holders(stack, planted):
    """The tables, Redis keys and logs that hold it."""
    found = []
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        for (table,) in database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall():
            query = f"SELECT FROM {table} t WHERE t::text ILIKE ANY(%s) LIMIT 1"
            found += [table] * database.execute(query, [[f"%{planted}%", f"%{planted.encode().hex()}%"]]).rowcount
        packed = database.execute("SELECT body FROM code_files")
        found += {"code_files" for (body,) in packed if planted.encode() in zlib.decompress(body)}
    with redis.Redis.from_url(stack.redis_url) as r:
        for key in r.scan_iter(count=1000):
            with suppress(redis.ResponseError):
                found += [key] * (planted in str((key, _READ[r.type(key)](r, key))))
    logs = stack.log_text() + "".join(log.read_text(errors="replace") for log in stack.servers.logs.glob("*.log"))
    return found + ["logs"] * (planted in logs)


def rows(stack, query, *params):
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        return database.execute(query, params).fetchall()


def id_of(stack, brain):
    return rows(stack, "SELECT id FROM brains WHERE name = %s", brain.name)[0][0]


@pytest.fixture
def planted():
    """It ends in a digit, so that no stemmer changes it."""
    return f"zq{secrets.token_hex(6)}7"


@contextmanager
def traffic(brain, planted):
    """Set the event once the erasure is answered. No reply that is asked for later may hold the string."""
    erased, stop, leaks = threading.Event(), threading.Event(), []

    def read():
        while not stop.wait(0.02):
            submitted = brain.submit("where is the parcel", mode="history", headers={"Cache-Control": "no-cache"})
            late = erased.is_set()
            if submitted.is_success:
                job = brain.service.get(submitted.headers["location"], params={"wait": 30})
                leaks.extend([job.text] * (late and planted in job.text))

    def write():
        while not stop.wait(0.05):
            brain.post(
                "sources?wait=30",
                {"sources": [{"text": f"Parcel {secrets.token_hex(4)} is in the depot."} | ALL_USERS]},
            )

    threads = [threading.Thread(target=work) for work in (read, read, write)]
    for thread in threads:
        thread.start()
    try:
        yield erased
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not leaks


def plant_document(brain, planted, **labels):
    source = {"id": f"{planted}.md", "title": planted, "metadata": {planted: planted}, "origin": planted, **labels}
    source |= {"aliases": [planted], "relations": [{"subject": planted, "relation": "in", "object": "Depot"}]}
    brain.add(source | {"text": f"# {planted}\n\nThe parcel is at [{planted}]({planted}.html)."})
    brain.add(source | {"text": f"The parcel has left {planted}."})
    review(brain, ok(propose(brain, f"{planted}|holds the parcel of|{planted}", source["id"], note=planted)))
    return source


def a_source(brain, planted):
    source = plant_document(brain, planted)
    ok(propose(brain, "The parcel|is|blue", source["id"], "kept"))

    def erasure():
        ok(brain.post("sources", {"sources": [source | {"text": f"The parcel is {planted}. " * 500}]}))
        return erase(brain, "sources", source["id"])

    return erasure


def a_message(brain, planted):
    messages = [
        {"id": "m0", "text": "Where is the parcel?"},
        {"id": planted, "speaker": planted, "text": f"The parcel is at {planted}."},
    ]
    brain.add({"id": "chat", "messages": messages})
    brain.add({"id": "chat", "title": "Post", "messages": messages})
    ok(propose(brain, f"The parcel|is at|{planted}", {"source_id": "chat", "message_id": planted}))
    ok(propose(brain, "The parcel|is|sought", "chat"))

    def erasure():
        ok(brain.post("sources/chat/messages", {"messages": [{"text": "Thanks."}]}))
        return erase(brain, "messages", planted, source_id="chat")

    return erasure


def a_claim(brain, planted):
    assert propose(brain, f"The parcel|is at|{planted}", "nothing").status_code == 422
    claim = review(brain, ok(propose(brain, f"The parcel|is at|{planted}", "kept")), note=planted)
    return lambda: erase(brain, "claims", claim["id"])


def a_user(brain, planted):
    scope = {"user_id": planted}
    plant_document(brain, planted, scope=scope)
    ok(propose(brain, f"The parcel|is for|{planted}", "kept", scope=scope))
    files = [{"path": "parcel.py", "text": f"parcel = '{planted}'"}]
    brain.service.result(
        brain.post("repositories/own/snapshots?wait=30", {"revision": "1", "files": files, "scope": scope})
    )
    ok(brain.service.put(brain.url("tasks", planted), json={"scope": scope}))
    pinned = brain.as_token("writer", scope=scope, name=planted)
    ok(brain.service.delete(f"/v1/tokens/{brain.as_token(scope=scope, name=planted).token_id}"))
    pinned.recall(f"parcel {planted}", operation=ok(pinned.post("operations", {"task": planted}))["id"], iterative={})

    def erasure():
        ok(pinned.service.post(f"{brain.path}/files", files={"file": (f"{planted}.txt", f"A parcel for {planted}.")}))
        return erase(brain, "users", planted)

    return erasure


def a_repository(brain, planted):
    symbols = [{"name": planted, "kind": "function", "lines": [1, 2]}]
    files = [{"path": f"{planted}.py", "text": f"def {planted}():\n    return 'the parcel'\n", "symbols": symbols}]
    brain.service.result(brain.post("repositories/post/snapshots?wait=30", {"revision": planted, "files": files}))
    ok(propose(brain, f"The parcel|comes from|{planted}", {"code": f"post:{planted}.py#{planted}"}))
    return lambda: erase(brain, "repositories", "post")


@pytest.mark.parametrize("plant", [a_source, a_message, a_claim, a_user, a_repository])
def test_nothing_is_left_of_what_was_erased(stack, brain, planted, plant):
    brain.add({"id": "kept", "text": "The parcel is blue."})
    erasure = plant(brain, planted)
    assert planted in str(brain.recall(f"parcel {planted}", **ALL_USERS))
    assert {"items", "descriptions", "postings"} < set(holders(stack, planted))

    with traffic(brain, planted) as erased:
        ok(erasure())
        erased.set()
        purged(brain)

    assert holders(stack, planted) == []
    orphans = """SELECT FROM vectors v JOIN spaces s ON s.id = v.space_id WHERE s.brain_id = %s
                 AND NOT EXISTS (SELECT FROM items i WHERE i.brain_id = s.brain_id AND i.digest = v.digest)"""
    assert rows(stack, orphans, id_of(stack, brain)) == []
    assert "kept" in cited(brain.recall("blue parcel"))


def test_a_query_is_gone_once_its_recall_has_succeeded(stack, brain, planted):
    brain.recall(f"where is {planted}")
    assert holders(stack, planted) == []


def test_nothing_is_left_of_a_brain(stack, brain, planted):
    brain.add({"id": "kept", "text": "The parcel is blue."})
    for plant in (a_source, a_message, a_repository):
        plant(brain, planted)
    brain.as_token(scope={"project": planted}, name=planted).recall(f"parcel {planted}")
    number = id_of(stack, brain)
    [(space,)] = rows(stack, "SELECT id FROM spaces WHERE brain_id = %s", number)

    with traffic(brain, planted) as erased:
        ok(brain.service.delete(brain.path))
        erased.set()
        wait_for(lambda: not rows(stack, "SELECT FROM brains WHERE id = %s", number), "the purge")

    assert holders(stack, planted) == []
    tables = rows(stack, "SELECT table_name FROM information_schema.columns WHERE column_name = 'brain_id'")
    left = {table for (table,) in tables if rows(stack, f"SELECT FROM {table} WHERE brain_id = %s", number)}
    assert left <= {"jobs", "erasures"}
    assert rows(stack, "SELECT FROM vectors WHERE space_id = %s", space) == []


def test_a_source_that_expires_is_erased_with_its_claims(stack, brain, planted):
    source = plant_document(brain, planted)

    def expire_soon():
        """On a busy machine the time may pass before the request is read."""
        end = datetime.now(UTC) + timedelta(seconds=2)
        expiring = source | {"text": f"The parcel has left {planted}.", "expires_at": end.isoformat()}
        return brain.post("sources", {"sources": [expiring]}).is_success and end

    end = wait_for(expire_soon)
    wait_for(lambda: datetime.now(UTC) > end)

    assert planted not in brain.submit("parcel", mode="history", wait=30).text
    wait_for(lambda: ok(brain.get("status"))["erased_epoch"], "the erasure")
    purged(brain)
    assert holders(stack, planted) == []


def test_a_large_purge_that_gave_up_is_taken_up_again(stack, brain, planted):
    brain.add(
        {"id": "big", "messages": [{"text": f"Lost: {planted}"}] * 2500}, {"id": "kept", "text": "The parcel is blue."}
    )
    number = id_of(stack, brain)
    with psycopg.connect(stack.database_url) as database:
        # While this holds the last item, no purge can end.
        database.execute("SELECT FROM items WHERE brain_id = %s AND position = 2499 FOR UPDATE", [number])
        ok(erase(brain, "sources", "big"))
        gave_up = """UPDATE jobs SET status = 'failed', finished_at = now() - interval '1 hour'
                     WHERE brain_id = %s AND kind = 'purge' RETURNING id"""
        [(job,)] = rows(stack, gave_up, number)
        assert brain.recall("lost", channels=["lexical"])["status"] == "no_match"

    wait_for(lambda: rows(stack, "SELECT status FROM jobs WHERE id = %s", job) == [("succeeded",)], "the purge")
    assert holders(stack, planted) == []
