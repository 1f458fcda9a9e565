"""A user's profile: what lasts about them, in their own words."""

import io
import json

import pytest

from recallq import Client
from tests.memory import erase, propose
from tests.service import cited, ok, problem, size_of

ANA, BEN = {"user_id": "ana"}, {"user_id": "ben"}
JANUARY = {
    "timer": "Set a timer for 5 minutes",
    "home": "I live in Ghent with my husband and our two sons, and I work as a vet.",
    "trivia": "What is the capital of Chile?",
    "allergy": "I'm allergic to sesame, so please never suggest anything with tahini in it.",
}
MOVE = "We moved last week, so now I live in Bruges with my husband and our two sons."


def say(brain, chat, messages, scope=ANA, **labels):
    brain.append(
        chat, *({"id": id, "role": "user", "text": text} for id, text in messages.items()), scope=scope, **labels
    )


@pytest.fixture
def known(brain):
    brain.add({"id": "help", "text": "I am the shop, and I always send parcels on Mondays."})
    say(brain, "june", {"move": MOVE}, occurred_at="2026-06-01T09:00:00Z")
    say(brain, "january", JANUARY, occurred_at="2026-01-05T09:00:00Z")
    reply = {"id": "reply", "role": "assistant", "text": "I live in a data centre, and I have no children of my own."}
    brain.append("january", reply, scope=ANA)
    say(brain, "other", {"bens": "I have asthma, and I live in Oslo with my sister and her daughter."}, BEN)
    return brain


def lines(brain, query=None, scope=ANA, **options):
    items = brain.recall(query, profile=True, scope=scope, **options)["context"]["items"]
    return [item["source"].get("message_id", item["source"]["id"]) for item in items if item.get("profile")]


def mark(brain, source, message, mark):
    return brain.put("profile/marks", {"source_id": source, "message_id": message, "mark": mark})


def marks(brain, **query):
    return {line["message_id"]: line["mark"] for line in ok(brain.get("profile/marks", **ANA, **query))["items"]}


def test_a_profile_quotes_what_lasts_about_one_user_by_date(known):
    result = known.recall(None, profile=True, scope=ANA, format="text")
    assert (result["status"], cited(result)) == ("results", ["home", "allergy", "move"])
    assert result["text"].splitlines()[1:] == [
        *("", "# About the user, from what they said"),
        *("[c1] 2026-01-05", f"> {JANUARY['home']}", "[c2] 2026-01-05", f"> {JANUARY['allergy']}"),
        *("[c3] 2026-06-01", f"> {MOVE}"),
    ]
    assert lines(known.as_token(scope=BEN), scope={}) == ["bens"]
    assert lines(known, occurred_from="2026-03-01") == ["move"]
    assert known.recall(None, profile=True, scope={"user_id": "new"})["status"] == "no_match"


def test_a_profile_needs_one_user_and_the_present(known):
    for asked in ({}, {"for_all": ["user_id"]}):
        assert problem(known.post("recalls", {"profile": True, **asked}))[:2] == (422, "scope_required")
    assert problem(known.post("recalls", {"profile": True, "scope": ANA, "mode": "history"}))[0] == 422


def test_a_profile_follows_every_turn_and_erasure_and_has_claims_first(known):
    assert lines(known) == ["home", "allergy", "move"]
    say(known, "july", {"diet": "I'm vegetarian now, and from now on always give me recipes for four."})
    known.add({"id": "note", "text": "Prefers trains.", "scope": ANA})
    erase(known, "messages", "allergy", source_id="january")
    assert lines(known) == ["note", "home", "move", "diet"]
    ok(propose(known, "Ana|works as|a vet", {"source_id": "january", "message_id": "home"}))
    assert known.recall(None, profile=True, scope=ANA)["context"]["items"][0]["text"] == "Ana works as a vet"


def test_with_a_query_it_adds_what_the_matches_lack_and_is_no_support(known):
    result = known.recall("tahini", profile=True, scope=ANA, channels=["lexical"], limit=1)
    assert cited(result) == ["allergy", "home", "move"]
    assert [item.get("profile", False) for item in result["context"]["items"]] == [False, True, True]
    assert known.recall("zeppelin", profile=True, scope=ANA, channels=["lexical"])["status"] == "insufficient_support"
    first = known.recall("tahini", profile=True, scope=ANA, channels=["lexical"], iterative={})
    again = {"continuation": first["iterative"]["continuation"], "followups": ["parcels"]}
    assert cited(known.service.result(known.post("followups?wait=30", again))) == ["help"]


def test_it_keeps_to_its_share_only_while_the_matches_want_the_rest(brain):
    brain.add(*({"id": f"d{n}", "text": f"Pad thai {n}. " + "Stir well. " * 20} for n in range(30)))
    trades = ["baker", "pilot", "nurse", "judge", "miner", "actor", "tailor", "farmer", "chemist", "plumber"]
    say(
        brain,
        "chat",
        {trade: f"My cousin number {n} lives with us and works as a {trade}." for n, trade in enumerate(trades)},
    )
    asked = {"profile": True, "scope": ANA, "channels": ["lexical"], "context_bytes": 4096, "limit": 30}
    crowded, roomy = (brain.recall(query, **asked) for query in ("pad thai", "zeppelin"))
    sizes = [size_of([item for item in each["context"]["items"] if item.get("profile")]) for each in (crowded, roomy)]
    assert 0 < sizes[0] < 1400 < sizes[1]
    assert size_of(crowded["context"]) == crowded["context_bytes"] <= 4096


def test_a_line_is_pinned_hidden_and_let_go_within_scope(known):
    assert lines(known) == ["home", "allergy", "move"]
    for message, given in (("timer", "pinned"), ("home", "hidden")):
        assert mark(known.as_token("writer", scope=ANA), "january", message, given).status_code == 204
    assert lines(known) == ["timer", "allergy", "move"]
    assert "home" in cited(known.recall("Ghent", scope=ANA))
    assert marks(known) == {"timer": "pinned", "home": "hidden"}
    assert marks(known, limit=1) | marks(known, after=ok(known.get("profile/marks", **ANA, limit=1))["next"]) == marks(
        known
    )
    bens = known.as_token("writer", scope=BEN)
    assert (problem(mark(bens, "january", "home", None))[0], ok(bens.get("profile/marks"))["items"]) == (404, [])
    assert problem(mark(known.as_token("reader"), "january", "home", None))[0] == 403
    refused = [mark(known, *named, "pinned") for named in (("help", None), ("january", None), ("january", "none"))]
    assert [problem(each)[0] for each in refused] == [409, 422, 404]
    for message in ("timer", "home"):
        mark(known, "january", message, None)
    assert (lines(known), marks(known)) == (["home", "allergy", "move"], {})


def test_marks_outlast_a_new_version_and_an_import_but_not_an_erasure(stack, service, known):
    for message, given in (("timer", "pinned"), ("home", "hidden")):
        mark(known, "january", message, given)
    resent = [{"id": id, "role": "user", "text": text} for id, text in reversed(JANUARY.items())]
    known.add({"id": "january", "messages": resent, "scope": ANA, "occurred_at": "2026-01-05T09:00:00Z"})
    archive, readable, copy = io.BytesIO(), io.BytesIO(), service.new_brain()
    with Client(stack.url, stack.token, brain=known.name) as client:
        assert {line.text for line in client.profile_marks(user_id="ana")} == {JANUARY["timer"], JANUARY["home"]}
        client.export_user("ana", readable)
        client.export_archive(archive)
        client.for_brain(copy.name).import_archive(io.BytesIO(archive.getvalue()))
        assert lines(copy) == lines(known) == ["allergy", "timer", "move"]
        client.mark_profile("june", "move", "hidden")
    assert [json.loads(line)["type"] for line in readable.getvalue().splitlines()].count("profile_mark") == 2
    erase(known, "messages", "home", source_id="january")
    erase(known, "sources", "june")
    assert marks(known) == {"timer": "pinned"}
    say(known, "january", {"home": JANUARY["home"]}, revive=True)
    assert "home" in lines(known)
