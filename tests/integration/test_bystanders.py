"""What one user writes, erases or lets expire costs the others neither their results nor their cache."""

from datetime import UTC, datetime, timedelta

import psycopg

from tests.memory import erase, propose, purged
from tests.service import ALL_USERS, cited, ok
from tests.stack import wait_for


def add_expiring(brain, source):
    """On a busy machine the time may pass before the request is read."""

    def sent():
        soon = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
        return brain.post("sources", {"sources": [source | {"expires_at": soon}]}).is_success

    wait_for(sent)
    wait_for(lambda: brain.service.get(brain.url("sources", source["id"])).status_code == 404, "the expiry")


def test_an_erasure_withholds_only_the_results_that_rest_on_it_and_those_of_an_erased_user(brain):
    def outcomes():
        jobs = {name: ok(brain.service.get(f"/v1/jobs/{id}")) for name, id in asked.items()}
        assert {job["error"]["code"] for job in jobs.values() if job["error"]} <= {"result_erased"}
        return {name for name, job in jobs.items() if job["result"] is None}

    for user, drink in (("ana", "tea"), ("bo", "cocoa")):
        brain.add({"id": user, "text": f"I drink {drink}.", "scope": {"user_id": user}})
        ok(propose(brain, f"The user|drinks|{drink}", user, scope={"user_id": user}))
    brain.add(
        {"id": "hours", "text": "The canteen opens at nine.", **ALL_USERS},
        {"id": "menu", "text": "The canteen sells soup.", **ALL_USERS},
    )
    lexical = {"channels": ["lexical"], "limit": 1}
    recalls = {
        "ana's": {"query": "what do I drink?", "scope": {"user_id": "ana"}, "channels": ["lexical"]},
        "bo's": {"query": "what does the user drink?", "scope": {"user_id": "bo"}, "channels": ["lexical"]},
        "ana's of shared text": {"query": "opens", "scope": {"user_id": "ana"}, **lexical},
        "of hours": {"query": "canteen opens", **lexical},
        "of the menu": {"query": "soup", **lexical},
        "explaining the menu": {"query": "canteen opens", "explain": True, **lexical},
    }
    asked = {name: brain.service.ended(ok(brain.submit(**recall)))["id"] for name, recall in recalls.items()}

    add_expiring(brain, {"id": "note", "text": "Back soon.", "scope": {"user_id": "cy"}})
    wait_for(lambda: ok(brain.get("status"))["erased_epoch"], "the erasure")
    gone = set()
    for erasure, withheld in [
        (("users", "cy"), set()),
        (("sources", "menu"), {"of the menu", "explaining the menu"}),
        (("users", "ana"), {"ana's", "ana's of shared text"}),
    ]:
        ok(erase(brain, *erasure))
        gone |= withheld
        assert outcomes() == gone
        purged(brain)
        assert outcomes() == gone


def test_a_repeated_question_is_answered_from_the_cache_while_others_write_and_erase(brain):
    ana = {"scope": {"user_id": "ana", "project": "shop"}}
    brain.append("chat-ana", {"text": "I drink tea."}, **ana)
    brain.recall("what do I drink?", **ana)

    for turn in range(12):
        other = {"scope": {"user_id": f"user-{turn % 3}", "project": "shop"}}
        expiry = {"expires_at": (datetime.now(UTC) + timedelta(minutes=1, seconds=-turn)).isoformat()}
        ok(brain.post(f"sources/chat-{turn % 3}/messages", {"messages": [{"text": "I drink rum."}]} | other | expiry))
        if turn % 5 == 4:
            ok(erase(brain, "users", other["scope"]["user_id"]))
        epoch, result = ok(brain.get("status"))["epoch"], brain.recall("what do I drink?", **ana)
        assert (result["cached"], len(cited(result)), result["epoch"] >= epoch) == (True, 1, True)

    brain.add({"id": "shared", "text": "We all drink water.", **ALL_USERS})
    assert "shared" in cited(brain.recall("what do I drink?", **ana))


def test_a_write_that_waits_shows_in_its_own_users_coverage_and_in_no_others(stack, brain):
    def asked(user):
        result = brain.recall("tea", scope={"user_id": user}, channels=["lexical"])
        return result["cached"], result["coverage"]["not_indexed"]

    assert [asked("ana"), asked("bo")] == [(False, 0), (False, 0)]
    with psycopg.connect(stack.database_url) as database:
        # While the brain is locked, a write is stored and cannot be published.
        database.execute("SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE", [brain.name])
        ok(brain.post("sources", {"sources": [{"text": "I drink tea.", "scope": {"user_id": "ana"}}]}))
        assert [asked("ana"), asked("bo")] == [(False, 1), (True, 0)]
