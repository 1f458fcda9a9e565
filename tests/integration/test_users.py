"""One user at a time, in a brain that several write to."""

import json
from urllib.parse import quote

import pytest

from tests.memory import change, erase, propose
from tests.service import ALL_USERS, ok, problem

ANA = "team/ana"
COUNTS = ("id", "documents", "conversations", "messages", "claims")


@pytest.fixture
def shop(brain):
    brain.add(
        {"id": "help", "text": "Returns are free."},
        {"id": "note", "text": "Ana likes tea.", "scope": {"user_id": ANA, "project": "cafe"}},
    )
    brain.append("chat", {"id": "m1", "text": "I live in Porto."}, scope={"user_id": ANA})
    brain.append("chat", {"id": "m2", "text": "I have a cat."}, scope={"user_id": ANA})
    brain.append("other", {"text": "I live in Oslo."}, scope={"user_id": "ben"})
    brain.claim = ok(propose(brain, "Ana|lives in|Porto", {"source_id": "chat", "message_id": "m1"}))
    brain.shared_claim = ok(propose(brain, "Returns|cost|nothing", "help", **ALL_USERS))
    ok(propose(brain, "Cleo|has read|the help", "help", scope={"user_id": "cleo"}))
    return brain


def counts(brain, **params):
    return [tuple(user[name] for name in COUNTS) for user in ok(brain.get("users", **params))["items"]]


def exported(brain, user):
    response = brain.get(f"export/users/{quote(user, safe='')}")
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.split("\n")[:-1]]


def test_users_are_listed_with_counts_of_what_is_theirs_alone(shop):
    everybody = [("ben", 0, 1, 1, 0), ("cleo", 0, 0, 0, 1), (ANA, 1, 1, 2, 1)]
    assert counts(shop) == everybody
    assert counts(shop, after=ok(shop.get("users", limit=1))["next"], limit=1) == everybody[1:2]
    assert counts(shop.as_token(scope={"user_id": "ben"})) == everybody[:1]
    assert counts(shop.as_token(scope={"project": "cafe"})) == [(ANA, 1, 0, 0, 0)]
    assert problem(shop.as_token(scope={"user_id": "ben"}).get(f"users/{ANA}"))[:2] == (403, "scope_conflict")
    assert problem(shop.get("users/nobody"))[:2] == (404, "user_not_found")
    erase(shop, "users", ANA)
    assert counts(shop) == everybody[:2]


def test_a_listing_can_leave_out_what_is_shared(shop):
    def listed(what, **params):
        return {entry["id"] for entry in ok(shop.get(what, user_id=ANA, **params))["items"]}

    assert (listed("sources"), listed("sources", shared=False)) == ({"help", "note", "chat"}, {"note", "chat"})
    assert listed("claims") == {shop.claim["id"], shop.shared_claim["id"]}
    assert listed("claims", shared=False) == {shop.claim["id"]}


def test_an_export_holds_all_of_one_user_with_its_history_and_nothing_else(shop):
    shop.add({"id": "note", "text": "Ana likes coffee.", "scope": {"user_id": ANA, "project": "cafe"}})
    ok(change(shop, shop.claim, "revise", value="Lisbon"))
    ok(shop.service.put(shop.url("tasks", "t"), json={"scope": {"user_id": ANA}}))
    records = exported(shop, ANA)
    assert [record["type"] for record in records] == ["user", *["source"] * 3, "claim", "claim", "task", "end"]
    assert [message["text"] for message in records[1]["messages"]] == ["I live in Porto.", "I have a cat."]
    assert [record.get("text") or record["value"] for record in records[2:6]] == [
        "Ana likes tea.",
        "Ana likes coffee.",
        "Porto",
        "Lisbon",
    ]
    assert len(exported(shop.as_token(scope={"user_id": ANA}), ANA)) == len(exported(shop, ANA))
    assert problem(shop.as_token().get(f"export/users/{ANA}"))[:2] == (403, "history_forbidden")
    narrow = exported(shop.as_token(scope={"project": "cafe"}, history=True), ANA)
    assert {record.get("id") for record in narrow} == {ANA, "note", None}
    assert problem(shop.as_token(scope={"user_id": "ben"}).get(f"export/users/{ANA}"))[0] == 403
