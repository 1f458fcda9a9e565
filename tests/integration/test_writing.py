"""Sources: versions, appends, retirement, and what is refused."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psycopg
import pytest
import redis

from recallq_shared.jobs.broker import DONE
from recallq_workers.embedding.local import LocalModel
from tests.service import cited, ok, problem
from tests.stack import wait_for


def section(number, word="steady"):
    return f"## Part {number}\n\n" + f"The {word} pump number {number} hums along all day. " * 14 + "\n\n"


def stored_items(stack, brain):
    with psycopg.connect(stack.database_url) as connection:
        return connection.execute("SELECT last_item FROM brains WHERE name = %s", [brain.name]).fetchone()[0]


def test_the_same_content_does_nothing_and_other_content_makes_a_version(brain):
    note = {"id": "docs/note #1.md", "text": "The van is red."}
    assert brain.add(note) == [{"id": note["id"], "version": 1, "outcome": "created"}]
    epoch = ok(brain.service.get(brain.path))["epoch"]
    assert brain.add(note)[0]["outcome"] == "unchanged"
    assert ok(brain.service.get(brain.path))["epoch"] == epoch
    assert brain.add(note | {"text": "The van is green."})[0] == {"id": note["id"], "version": 2, "outcome": "updated"}
    assert ok(brain.service.get(brain.url("sources", note["id"]), params={"version": 1}))["text"] == "The van is red."
    versions = ok(brain.service.get(brain.url("versions", note["id"])))["items"]
    assert [(version["version"], version["state"]) for version in versions] == [(2, "searchable"), (1, "superseded")]


def test_versions_share_their_unchanged_fragments_and_cite_the_newest(stack, brain):
    brain.add({"id": "manual", "text": section(1) + section(2) + section(3)})
    before = stored_items(stack, brain)
    brain.add({"id": "manual", "text": section(1) + section(2) + section(3, "wobbly")})
    assert 0 < stored_items(stack, brain) - before < before
    items = brain.recall(exact={"kind": "source", "id": "manual"})["context"]["items"]
    assert len(items) == before
    assert {item["source"]["version"] for item in items} == {2}


def test_a_source_sent_twice_in_a_batch_ends_at_its_last_version(brain):
    written = brain.add({"id": "a", "text": "The door is shut."}, {"id": "a", "text": "The door is open."})
    assert [source["version"] for source in written] == [1, 2]
    assert [item["text"] for item in brain.recall("door")["context"]["items"]] == ["The door is open."]


def test_appending_costs_only_the_new_messages_and_is_idempotent(stack, brain):
    hello = {"id": "m1", "role": "user", "content": "My kettle leaks."}
    assert brain.append("chat", hello)["outcome"] == "created"
    assert brain.append("chat", hello)["outcome"] == "unchanged"
    assert (
        brain.append("chat", hello, {"id": "m2", "speaker": "agent", "text": "We will send a gasket."})["version"] == 2
    )
    assert stored_items(stack, brain) == 2
    source = brain.recall("gasket")["context"]["items"][0]["source"]
    assert (source["message_id"], source["speaker"], source["version"]) == ("m2", "agent", 2)
    changed = brain.post("sources/chat/messages", {"messages": [hello | {"content": "Other words."}]})
    assert problem(changed) == (409, "message_conflict", "messages[0].id")


def test_a_repeated_message_that_differs_is_never_passed_over_in_silence(brain):
    hello = {"id": "m1", "speaker": "Ana", "text": "Hello.", "metadata": {"pinned": True, "size": 1e300}}
    brain.append("chat", hello)

    def repeat(message):
        return brain.post("sources/chat/messages?wait=30", {"messages": [{"id": "m2", "text": "More."}, message]})

    for other in ({"pinned": False, "size": 1e300}, {"pinned": 1, "size": 1e300}, {"pinned": True}):
        assert problem(repeat(hello | {"metadata": other})) == (409, "message_conflict", "messages[1].id")
    assert len(ok(brain.get("sources/chat"))["messages"]) == 1
    assert ok(repeat(hello))["warnings"] == ok(repeat({"id": "m1", "text": "Hello."}))["warnings"] == []
    job = ok(repeat(hello | {"speaker": "Ben", "occurred_at": "2020-01-01T00:00:00Z"}))
    assert [warning.split("`")[1] for warning in job["warnings"]] == ["messages[1].speaker", "messages[1].occurred_at"]
    assert job["result"]["sources"][0]["outcome"] == "unchanged"


def test_a_conversation_sent_again_with_more_is_an_append_and_with_less_a_replacement(stack, brain):
    turns = [{"speaker": "Ana", "text": f"Ferry {n} is late."} for n in range(3)]
    brain.add({"id": "chat", "messages": turns[:2]})
    brain.add({"id": "chat", "messages": turns})
    assert stored_items(stack, brain) == 3
    brain.add({"id": "chat", "messages": turns[:1]})
    assert cited(brain.recall("ferry")) == ["1"]
    assert [len(ok(brain.get("sources/chat", version=n))["messages"]) for n in (1, 2, 3)] == [2, 3, 1]


def test_appends_that_race_all_arrive_once_with_the_ids_that_they_would_get_in_turn(service, brain):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: brain.append("chat", {"id": f"m{n}", "text": f"Ticket {n}."}), range(24)))
    stored = [message["id"] for message in ok(brain.get("sources/chat"))["messages"]]
    assert sorted(stored) == sorted(f"m{n}" for n in range(24))
    whole = {"exact": {"kind": "source", "id": "chat"}, "limit": 50, "context_bytes": 65536}
    assert cited(brain.recall(**whole)) == stored
    calm = service.new_brain()
    for message in stored:
        calm.append("chat", {"id": message, "text": f"Ticket {message[1:]}."})
    raced, in_turn = ([item["id"] for item in each.recall(**whole)["context"]["items"]] for each in (brain, calm))
    assert raced == in_turn


def test_a_retired_source_leaves_recall_stays_in_history_and_returns_if_sent_again(brain):
    note = {"id": "old", "text": "The fax number is 5512."}
    brain.add(note)
    assert brain.post("sources/old/retire", {}).status_code == 204
    assert cited(brain.recall("fax")) == []
    assert brain.recall("fax", mode="history")["context"]["items"][0]["historical"]
    assert [source["id"] for source in ok(brain.get("sources", state="retired"))["items"]] == ["old"]
    brain.add(note)
    assert cited(brain.recall("fax")) == ["old"]


def test_sources_are_listed_in_pages_and_counted(brain):
    brain.add(*({"id": f"{'ab'[n % 2]}_{n}", "text": f"Note {n}.", "collection": f"c{n % 3}"} for n in range(9)))
    first = ok(brain.get("sources", limit=3, prefix="a_"))
    rest = ok(brain.get("sources", limit=3, prefix="a_", after=first["next"]))
    assert [source["id"] for source in first["items"] + rest["items"]] == ["a_0", "a_2", "a_4", "a_6", "a_8"]
    assert rest["next"] is None
    assert len(ok(brain.get("sources", collection="c1"))["items"]) == 3
    status = ok(brain.get("status"))
    assert (status["sources"], status["fragments"], status["not_indexed"]) == (9, 9, 0)


def test_evidence_opens_in_its_surroundings(brain):
    brain.add({"id": "doc", "text": "één twee drie"}, {"id": "chat", "messages": [{"text": t} for t in "abc"]})
    opened = ok(brain.post("evidence", {"source_id": "doc", "bytes": [6, 10], "around_bytes": 3}))
    assert (opened["before"], opened["text"], opened["after"]) == ("n ", "twee", " dr")
    assert problem(brain.post("evidence", {"source_id": "doc", "bytes": [1, 4]})) == (422, "invalid", "bytes")
    opened = ok(brain.post("evidence", {"source_id": "chat", "message_id": "2", "bytes": [0, 1]}))
    assert [opened["messages_before"][0]["text"], opened["text"], opened["messages_after"][0]["text"]] == list("abc")


def test_a_fragment_lies_on_one_page_and_names_it(brain):
    locations = [{"start": 0, "page": 1}, {"start": 15, "page": 2}]
    brain.add({"id": "scan", "text": "Oak is heavy.\n\nBalsa is light.", "locations": locations})
    source = brain.recall("balsa", channels=["lexical"])["context"]["items"][0]["source"]
    assert (source["page"], source["bytes"], source["lines"]) == (2, [15, 30], [3, 3])


def test_what_postgresql_cannot_store_is_replaced_with_a_warning(brain):
    job = ok(brain.post("sources?wait=30", {"sources": [{"id": "a", "text": "x\0y\udc00z", "metadata": {"k\0": 1}}]}))
    assert any("sources[0].text" in warning for warning in job["warnings"])
    assert ok(brain.get("sources/a"))["text"] == "x\ufffdy\ufffdz"


def test_an_idempotent_write_is_stored_once(brain):
    key, body = {"Idempotency-Key": f"write-{brain.name}"}, {"sources": [{"text": "It has no ID."}]}
    assert len({ok(brain.post("sources?wait=30", body, headers=key))["id"] for _ in range(2)}) == 1
    assert len(ok(brain.get("sources"))["items"]) == 1
    assert problem(brain.post("sources", {"sources": [{"text": "Other."}]}, headers=key))[1] == "idempotency_key_reused"


def nested(levels):
    return {"k": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("source", "code", "field"),
    [
        ({"txt": "a"}, "unknown_field", "sources[1].txt"),
        ({"id": "a"}, "invalid", "sources[1]"),
        ({"text": " \n"}, "invalid", "sources[1].text"),
        ({"text": "é" * (4 * 2**20 + 1)}, "limit_exceeded", "sources[1].text"),
        ({"text": "a", "id": "é" * 257}, "limit_exceeded", "sources[1].id"),
        ({"text": "a", "metadata": nested(9)}, "limit_exceeded", "sources[1].metadata"),
        ({"text": "a", "metadata": {"k": "v" * 16384}}, "limit_exceeded", "sources[1].metadata"),
        ({"text": "a", "occurred_at": "soon"}, "invalid", "sources[1].occurred_at"),
        ({"text": "a", "expires_at": "2001-01-01"}, "invalid", "sources[1].expires_at"),
        ({"messages": [{"id": "m", "text": "a"}, {"id": "m", "text": "b"}]}, "invalid", "sources[1].messages"),
        ({"messages": [{"speaker": "Ana"}]}, "invalid", "sources[1].messages[0]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_source_refuses_its_batch_by_position_and_field(brain, source, code, field):
    assert problem(brain.post("sources", {"sources": [{"text": "fine"}, source]})) == (422, code, field)
    assert ok(brain.get("sources"))["items"] == []


def test_a_request_past_a_limit_or_malformed_is_refused(brain):
    def send(content):
        return problem(brain.service.post(f"{brain.path}/sources", content=content))[:2]

    assert problem(brain.post("sources", {"sources": [{"text": "a"}] * 1001})) == (422, "limit_exceeded", "sources")
    assert send(b" " * (32 * 2**20 + 1)) == (413, "request_too_large")
    assert send(b'{"sources": [') == send(b'{"a": NaN}') == send(b'"\xff"') == (400, "malformed_json")
    assert send('{"sources": [{"text": "a"}]}'.encode("utf-16")) == (400, "malformed_json")
    assert send(b"[" * 100_000) == (422, "limit_exceeded")
    assert problem(brain.get("sources", limt=3)) == (422, "unknown_field", "limt")
    assert problem(brain.service.put("/v1/brains/Big", json={})) == (422, "invalid", "brain")


def test_each_item_of_a_large_write_has_its_own_vector_whenever_that_was_made(stack, brain):
    brain.add({"text": "The first write has the model measured."})
    texts = [f"Pump {number} hums in hall {number * 7}." for number in range(80)]
    brain.add(*({"text": text} for text in texts))
    with psycopg.connect(stack.database_url) as database:
        query = """SELECT i.text, v.embedding::real[] FROM brains b JOIN items i ON i.brain_id = b.id
                   JOIN vectors v ON (v.space_id, v.digest) = (b.space_id, i.digest) WHERE b.name = %s"""
        stored = dict(database.execute(query, [brain.name]))
    assert np.allclose([stored[text] for text in texts], LocalModel().embed(texts), atol=1e-3)
    assert brain.recall("pump")["coverage"]["not_indexed"] == 0


def test_recalls_that_wait_for_a_write_are_told_when_it_turns_out_to_be_large(stack, brain):
    with (
        psycopg.connect(stack.database_url) as importer,
        redis.Redis.from_url(stack.redis_url) as broker,
        broker.pubsub() as notices,
    ):
        notices.subscribe(DONE)
        assert notices.get_message(timeout=30)["type"] == "subscribe"
        importer.execute("SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE", [brain.name])
        job = ok(brain.post("sources", {"sources": [{"text": f"Note {number}."} for number in range(40)]}))
        wait_for(lambda: (notices.get_message() or {}).get("data") == job["id"].encode())
    assert brain.service.ended(job)["status"] == "succeeded"


def test_a_small_write_ends_in_the_transaction_that_publishes_it(stack, brain):
    job = ok(brain.post("sources/chat/messages?wait=30", {"messages": [{"text": "The kettle is mended."}]}))
    with psycopg.connect(stack.database_url) as database:
        # A sweep writes the job's row again, so its transaction is told by the time.
        query = """SELECT j.finished_at < e.stamp FROM jobs j JOIN brains b ON b.id = j.brain_id
                   JOIN epoch_stamps e ON (e.brain_id, e.epoch) = (b.id, b.epoch) WHERE j.id = %s"""
        assert job["status"] == "succeeded" and database.execute(query, [job["id"]]).fetchone()[0]


def test_writes_to_a_brain_that_stays_locked_hold_up_no_other(stack, service, brain):
    with psycopg.connect(stack.database_url) as importer:
        importer.execute("SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE", [brain.name])
        jobs = [ok(brain.post("sources", {"sources": [{"text": f"Note {number}."}]})) for number in range(4)]
        assert service.new_brain().append("chat", {"text": "Still here."})["outcome"] == "created"
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}
