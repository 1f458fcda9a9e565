"""What a brain has used, by day."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import redis

from recallq import Client
from recallq.cli import main
from recallq_shared.jobs.broker import key
from tests.service import ALL_USERS, ok, problem, used
from tests.stack import wait_for

NOTE = {"id": "note", "text": "The café opens at nine."}


@pytest.fixture
def database(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        yield connection


def id_of(database, brain):
    return database.execute("SELECT id FROM brains WHERE name = %s", [brain.name]).fetchone()[0]


def days_ago(days):
    return datetime.now(UTC).date() - timedelta(days)


def test_each_recall_and_write_is_counted_once_and_for_its_own_brain(brain, service):
    other = service.new_brain()
    brain.add(NOTE, {"id": "second", "text": "Tea."})
    brain.append("chat", {"text": "Hello."})
    assert not brain.recall("café")["cached"]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(brain.recall, ["café"] * 12))
    repeated = [ok(brain.submit("tea", wait=30, headers={"Idempotency-Key": brain.name})) for _ in range(3)]
    assert len({job["id"] for job in repeated}) == 1
    assert brain.submit("tea", mode="no such mode").status_code == 422
    hits = sum(result["cached"] for result in results)
    assert hits

    wait_for(lambda: used(brain, "recalls") >= 14 and used(brain, "writes") >= 2, "the counts")
    assert [used(brain, name) for name in ("recalls", "cache_hits", "writes", "embedding_tokens")] == [14, hits, 2, 0]
    [unused] = ok(other.get("usage"))["items"]
    assert not any(count for name, count in unused.items() if name != "day")


def test_the_stored_bytes_include_old_versions_and_code_and_fall_with_an_erasure(brain):
    def stored():
        return ok(brain.get("usage"))["items"][0]["bytes_stored"]

    brain.add(NOTE)
    brain.add(NOTE | {"text": "Ten."})
    assert stored() == len(NOTE["text"].encode()) + 4
    ok(brain.service.delete(brain.url("sources", "note")))
    assert stored() == 0
    brain.append("chat", {"text": "One."})
    brain.append("chat", {"text": "Three."})
    assert stored() == 10
    snapshot = {"revision": "r1", "files": [{"path": "a.py", "text": "a = 1"}]}
    brain.service.result(brain.post("repositories/app/snapshots?wait=30", snapshot))
    assert stored() == 15


def test_a_batch_that_redis_offers_again_is_not_counted_again(brain, stack, database):
    """As when a worker dies before it can drop the batch, or Redis starts from an old snapshot."""
    field = f"{id_of(database, brain)}:{(days_ago(1) - datetime.fromtimestamp(0, UTC).date()).days}:recalls"
    with redis.Redis.from_url(stack.redis_url) as broker:
        for _ in range(2):
            broker.hset("offered", mapping={"id": brain.name, field: 7})
            wait_for(lambda: broker.renamenx("offered", key("usage:taken")), "room for the batch")
            wait_for(lambda: not broker.hexists(key("usage:taken"), field), "a worker to store it")
            assert used(brain, "recalls") == 7


def test_an_ended_day_keeps_the_size_that_it_ended_with(brain, stack, database, capsys, monkeypatch):
    brain.add({"id": "old", "text": "Old."})
    brain.add({"id": "new", "text": "Newer."})
    brain_id = id_of(database, brain)
    database.execute(
        "UPDATE versions SET written_at = now() - interval '4 days'"
        " WHERE source_id = (SELECT id FROM sources WHERE brain_id = %s AND key = 'old')",
        [brain_id],
    )
    for ago in (2, 3):
        database.execute("INSERT INTO usage VALUES (%s, %s, %s, 0, 0, 0, 0, 0, 0)", [brain_id, days_ago(ago), ago])
    measured = "SELECT FROM usage WHERE brain_id = %s AND bytes_stored = 4"
    wait_for(lambda: database.execute(measured, [brain_id]).rowcount == 2, "the measurement")
    ok(brain.service.delete(brain.url("sources", "old")))

    with Client(stack.url, stack.token, brain=brain.name) as client:
        days = list(client.usage())
    assert days[0].bytes_stored == 6
    assert [(day.day, day.recalls, day.bytes_stored) for day in days[-2:]] == [(days_ago(n), n, 4) for n in (2, 3)]
    first = ok(brain.get("usage", limit=len(days) - 1))
    assert [day["recalls"] for day in ok(brain.get("usage", after=first["next"]))["items"]] == [3]
    assert problem(brain.get("usage", after="soon")) == (422, "invalid", "after")

    monkeypatch.setenv("RECALLQ_URL", stack.url)
    monkeypatch.setenv("RECALLQ_TOKEN", stack.token)
    with pytest.raises(SystemExit, match="0"):
        main(["usage", "--brain", brain.name, "--days", "1", "--json"])
    assert [day["bytes_stored"] for day in json.loads(capsys.readouterr().out)] == [6]


def test_a_pinned_token_is_told_nothing(brain):
    brain.add(NOTE | ALL_USERS)
    assert ok(brain.as_token().get("usage"))["items"][0]["bytes_stored"]
    assert problem(brain.as_token("admin", scope={"user_id": "ana"}).get("usage"))[:2] == (403, "forbidden")


def test_usage_goes_with_its_brain_and_a_new_one_of_that_name_begins_at_nothing(brain, service, database):
    brain.add(NOTE)
    wait_for(lambda: used(brain, "writes"), "the count")
    erased = id_of(database, brain)
    brain.recall("café")
    ok(service.delete(brain.path))
    ok(service.put(brain.path, json={}))
    brain.recall("café")
    wait_for(lambda: used(brain, "recalls"), "the count")
    assert (used(brain, "recalls"), used(brain, "writes")) == (1, 0)
    wait_for(lambda: not database.execute("SELECT FROM usage WHERE brain_id = %s", [erased]).rowcount, "the purge")
