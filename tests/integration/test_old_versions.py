"""What old versions share with the newest, and how long they are kept."""

import random

import psycopg
import pytest

from tests.memory import erase, items, now, propose, purged, review, span
from tests.service import Brain, cited, ok, problem
from tests.stack import wait_for

ROOMS = ["attic", "cellar", "garage", "kitchen", "pantry"]


@pytest.fixture
def database(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        yield connection


def house(opening, rooms=ROOMS):
    sections = [f"# {room.title()}\n\nThe {room} of the house has a lamp." for room in rooms]
    return {"id": "house", "metadata": {"kind": "plan"}, "text": "\n\n".join([f"The house {opening}.", *sections])}


def check_quotes(brain, **options):
    """Every fragment quotes the version that it cites, to the byte and the line. Returns them."""
    found = items(brain.recall("house", channels=["lexical"], limit=50, context_bytes=60_000, **options), "fragment")
    for item in found:
        text = ok(brain.get("sources/house", version=item["source"]["version"]))["text"].encode()
        start, end = item["source"]["bytes"]
        assert (text[start:end].decode(), text.count(b"\n", 0, start) + 1) == (item["text"], item["source"]["lines"][0])
    return found


def stored(database, brain, table):
    owner = "(SELECT brain_id FROM sources WHERE id = source_id)"
    query = f"SELECT count(*) FROM {table} WHERE {owner} = (SELECT id FROM brains WHERE name = %s)"
    return database.execute(query, [brain.name]).fetchone()[0]


def versions(brain, id="house"):
    return [version["version"] for version in ok(brain.get(f"versions/{id}"))["items"]]


def retain(database, brain, days_later=1, **limits):
    database.execute(
        "UPDATE epochs SET at = at - %s * interval '1 day' WHERE brain_id = (SELECT id FROM brains WHERE name = %s)",
        [days_later, brain.name],
    )
    assert ok(brain.service.patch(brain.path, json={"retention": limits}))["retention"] == limits
    begun = "SELECT FROM brains WHERE name = %s AND prune_at > now()"
    wait_for(lambda: database.execute(begun, [brain.name]).rowcount, "the prune job")
    wait_for(lambda: "prune" not in ok(brain.get("status"))["background"], "its end")
    purged(brain)


def test_an_edit_at_the_top_adds_one_item_and_the_rest_move(database, brain):
    for edit in range(4):
        brain.add(house("is old" + ",\nvery old" * edit))
    assert stored(database, brain, "items") == len(ROOMS) + 4
    assert {item["source"]["version"] for item in check_quotes(brain)} == {4}


def test_every_quote_is_exact_after_random_edits_at_every_time_and_in_an_import(service, brain):
    chance, rooms, times = random.Random(1), list(ROOMS), []
    for _ in range(8):
        rooms[chance.randrange(len(rooms))] += chance.choice(["", "s", " nöök"])
        brain.add(house("is" + "\nold" * chance.randrange(4), rooms[: chance.choice([4, 5])]))
        times.append(now())
    copy = Brain(service, f"{brain.name}-copy")
    service.result(service.post(f"{copy.path}/import", content=brain.get("export").content))
    for options in ({}, {"mode": "history"}, *({"knowledge_at": time} for time in times[::3])):
        assert check_quotes(brain, **options) == check_quotes(copy, **options) != []


def test_a_rejection_withholds_a_fragment_that_has_moved(brain):
    brain.add(house("is old"))
    brain.add(moved := house("is old, " + "and older " * 8))
    review(brain, ok(propose(brain, "cellar|has|a lamp", span(moved, "The cellar of the house"))), "rejected")
    assert [room for room in ROOMS if room not in str(check_quotes(brain))] == ["cellar"]


def test_old_versions_past_the_limit_go_with_their_text_but_a_cited_one_stays(database, service, brain):
    for opening in ("is red", "is a deep green", "is blue", "is a pale yellow", "is white"):
        brain.add(source := house(opening))
        if "green" in opening:
            ok(propose(brain, "house|colour|green", span(source, "deep green")))
    retain(database, brain, versions=1)
    assert versions(brain) == [5, 4, 2]
    openings = {item["text"] for item in check_quotes(brain, mode="history") if "lamp" not in item["text"]}
    assert openings == {"The house is a deep green.", "The house is a pale yellow.", "The house is white."}
    assert stored(database, brain, "items") == len(ROOMS) + 3
    assert len(check_quotes(brain, metadata={"kind": "plan"})) == len(ROOMS) + 1
    copy = Brain(service, f"{brain.name}-copy")
    service.result(service.post(f"{copy.path}/import", content=brain.get("export").content))
    assert (ok(service.get(copy.path))["retention"], versions(copy)) == ({"versions": 1}, [5, 4, 2])


def test_a_limit_in_days_spares_what_was_replaced_lately_and_every_append(database, brain):
    for text in ("Hello there.", "Good morning."):
        brain.add({"id": "chat", "messages": [{"id": "m1", "text": text}]})
    brain.append("chat", {"id": "m2", "text": "Good night."})
    retain(database, brain, days_later=5, days=7)
    assert versions(brain, "chat") == [3, 2, 1]
    retain(database, brain, days_later=5, days=7)
    assert (versions(brain, "chat"), stored(database, brain, "messages")) == ([3, 2], 2)
    assert sorted(cited(brain.recall("hello good", mode="history", channels=["lexical"]))) == ["m1", "m2"]


def test_a_stored_result_of_a_deleted_version_does_not_outlive_the_erasure_of_its_source(database, service, brain):
    brain.add({"id": "door", "text": "The code is 1234."}, {"id": "lamp", "text": "A lamp is lit."})
    door, lamp = (service.ended(ok(brain.submit(word, channels=["lexical"]))) for word in ("code", "lamp"))
    assert cited(door["result"]) == ["door"]
    brain.add({"id": "door", "text": "The code is 5678."})
    # Only the replacement is backdated: the results are checked against the time of their own epoch.
    newest = "(brain_id, epoch) = (SELECT id, epoch FROM brains WHERE name = %s)"
    database.execute(f"UPDATE epochs SET at = at - interval '1 day' WHERE {newest}", [brain.name])
    retain(database, brain, days_later=0, versions=0)
    assert versions(brain, "door") == [2]
    erase(brain, "sources", "door")
    assert ok(service.get(f"/v1/jobs/{door['id']}"))["error"]["code"] == "result_erased"
    assert cited(ok(service.get(f"/v1/jobs/{lamp['id']}"))["result"]) == ["lamp"]


def test_only_an_admin_sets_the_limits_and_can_lift_them(service):
    brain = service.new_brain(retention={"versions": 3})
    assert problem(brain.as_token("writer").service.patch(brain.path, json={"retention": {}}))[0] == 403
    assert problem(service.patch(brain.path, json={"retention": {"days": -1}})) == (422, "invalid", "retention.days")
    assert ok(service.patch(brain.path, json={"retention": {}}))["retention"] == {}
