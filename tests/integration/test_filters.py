"""Filters, in a brain that is being written to."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from recallq_api.filtered_pages import MAX_EXAMINED, filtered_page
from tests.naive_filters import matches, random_metadata, random_where
from tests.service import ALL_USERS, cited, ok, problem

DAYS = [(datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n)).isoformat() for n in range(6)]
IDS = [f"{folder}/{n}" for folder in ("a", "a_", "b%") for n in range(12)]
ROOMY = {"limit": 50, "context_bytes": 200_000, "source_diversity": False}


def random_source(rng, id):
    labels = {"collection": rng.choice(["x", "y", "z", None]), "occurred_at": rng.choice([*DAYS, None])}
    scope = {"user_id": f"u{IDS.index(id) % 2}"}
    # Words of its own keep each text from being dropped as a near copy.
    text = "heron " + " ".join(f"w{rng.randrange(10**6)}" for _ in range(6))
    return {"id": id, "text": text, "metadata": random_metadata(rng), "scope": scope, **labels}


def random_filters(rng):
    choices = {
        "collections": rng.sample(["x", "y", "z"], 2),
        "source_ids": rng.sample(IDS, 20),
        "source_prefix": rng.choice(["a", "a_", "a/1", "b%"]),
        "occurred_from": rng.choice(DAYS[:3]),
        "occurred_before": rng.choice(DAYS[3:]),
    }
    return {"where": random_where(rng)} | {name: value for name, value in choices.items() if rng.random() < 0.2}


def passes(source, filters):
    at = source["occurred_at"]
    return (
        matches(filters["where"], source["metadata"])
        and source["collection"] in filters.get("collections", [source["collection"]])
        and source["id"] in filters.get("source_ids", IDS)
        and source["id"].startswith(filters.get("source_prefix", ""))
        and ("occurred_from" not in filters or (at is not None and at >= filters["occurred_from"]))
        and ("occurred_before" not in filters or (at is not None and at < filters["occurred_before"]))
    )


def listed(brain, **params):
    page = ok(brain.get("sources", limit=7, **params))
    rest = listed(brain, **params | {"after": page["next"]}) if page["next"] else []
    return [source["id"] for source in page["items"]] + rest


def test_recalls_and_listings_agree_with_a_naive_model_while_sources_come_change_and_go(brain):
    rng, stored, selective = random.Random(3), {}, 0
    for step in range(8):
        written = [random_source(rng, id) for id in rng.sample(IDS, 4 if step else 30)]
        brain.add(*written)
        stored |= {source["id"]: source for source in written}
        if step % 3 == 2:
            ok(brain.service.delete(brain.url("sources", stored.pop(rng.choice(sorted(stored)))["id"])))
        for _ in range(10):
            filters, scope = random_filters(rng), rng.choice([{}, {"user_id": "u1"}])
            mine = [source for source in stored.values() if scope in ({}, source["scope"])]
            expected = sorted(source["id"] for source in mine if passes(source, filters))
            query = rng.choice(["heron", None])
            assert sorted(cited(brain.recall(query, scope=scope, **filters, **ROOMY, **ALL_USERS))) == expected, filters
            selective += 0 < len(expected) < len(mine)
            if not filters.keys() & {"occurred_from", "occurred_before"}:
                params = {name.removeprefix("source_") if "prefix" in name else name: v for name, v in filters.items()}
                assert listed(brain, **params | scope | {"where": json.dumps(filters["where"])}) == expected, filters
    assert selective > 30


def test_a_claim_has_the_metadata_of_the_message_that_it_quotes(brain):
    def chat(*messages):
        return {"id": "chat", "metadata": {"private": False}, "messages": messages}

    def kinds(private):
        return {item["kind"] for item in brain.recall("Osprey", where={"private": private})["context"]["items"]}

    said = {"id": "m1", "text": "Osprey is down."}
    brain.add(chat(said | {"metadata": {"private": True}}))
    supports = [{"source_id": "chat", "message_id": "m1"}]
    ok(brain.post("claims", {"subject": "Osprey", "predicate": "state", "value": "out of order", "supports": supports}))
    assert (kinds(True), kinds(False)) == ({"claim", "fragment"}, set())
    brain.add(chat(said))
    assert (kinds(True), kinds(False)) == (set(), {"claim", "fragment"})
    brain.add(chat({"id": "m2", "text": "Good night."}))
    assert ("claim" in kinds(True), "claim" in kinds(False)) == (True, False)


def test_a_claim_passes_only_while_each_of_its_supports_does(brain):
    def source(id, sev):
        return {"id": id, "text": f"The {id} report says that Osprey is down.", "metadata": {"sev": sev}}

    def has_claim(**filters):
        return any(item["kind"] == "claim" for item in brain.recall("Osprey", **filters)["context"]["items"])

    brain.add(source("first", 1), source("second", 3))
    assert not has_claim(where={"sev": 1})
    supports = [{"source_id": "first"}, {"source_id": "second"}]
    ok(brain.post("claims", {"subject": "Osprey", "predicate": "is", "value": "down", "supports": supports}))
    before = datetime.now(UTC).isoformat()
    assert has_claim(where={"$or": [{"sev": 1}, {"sev": 3}]}, source_ids=["first", "second"])
    assert not any(has_claim(where={"sev": asked}) for asked in (3, {"$ne": 3}, {"$gte": 2}))
    assert not has_claim(source_prefix="fir")
    brain.add(source("first", 5))
    assert has_claim(where={"sev": {"$gte": 2}})
    assert not has_claim(where={"sev": {"$lt": 4}})
    assert has_claim(where={"sev": {"$lt": 4}}, knowledge_at=before)
    ok(brain.service.delete(brain.url("sources", "second")))
    assert has_claim(where={"sev": 5})


def test_a_filter_holds_for_the_graph_the_explorer_and_follow_ups(brain):
    brain.add(
        {"id": "a", "title": "Heron", "text": "Heron is run by Mara Quill.", "metadata": {"sev": 3}},
        {"id": "b", "title": "Mara Quill", "text": "Mara Quill lives in Tromso.", "metadata": {"sev": 1}},
        {"id": "c", "title": "Tromso", "text": "Tromso has a long polar night.", "metadata": {"sev": 4}},
    )
    severe = {"where": {"sev": {"$gte": 3}}}

    def explored(**filters):
        view = brain.service.result(brain.post("graphs/views?wait=30", {"start": ["a"], "hops": 8, **filters}))
        return {vertex["source"]["id"] for vertex in view["vertices"] if vertex.get("source")}

    assert (explored(), explored(**severe)) == ({"a", "b", "c"}, {"a"})
    first = brain.recall("Who runs Heron?", channels=["lexical", "graph"], iterative={}, **severe)
    assert cited(first) == ["a"]
    asked = {"continuation": first["iterative"]["continuation"], "followups": ["Mara Quill Tromso"]}
    assert cited(brain.service.result(brain.post("followups?wait=30", asked))) == ["c"]
    assert cited(brain.recall(exact={"kind": "source", "id": "b"}, **severe)) == []


def test_a_filter_that_passes_thousands_of_items_still_lists_only_those(brain):
    said = [{"text": "ok", "occurred_at": DAYS[1]}] * 2100 + [{"id": "late", "text": "bye", "occurred_at": DAYS[2]}]
    brain.add({"id": "chat", "messages": said})
    assert cited(brain.recall(occurred_from=DAYS[0], limit=1)) == ["late"]
    [newest] = cited(brain.recall(occurred_before=DAYS[2], limit=1))
    assert newest != "late"


def test_a_message_has_its_conversations_metadata_overlaid_with_its_own(brain):
    brain.append("chat", {"id": "m1", "text": "Heron is up."}, metadata={"mood": "calm", "app": "web"})
    assert cited(brain.recall("Heron", where={"mood": "calm"})) == ["m1"]
    brain.append("chat", {"id": "m2", "text": "Heron fell over!", "metadata": {"mood": "cross"}})
    assert cited(brain.recall("Heron", where={"mood": "calm"})) == ["m1"]
    assert cited(brain.recall("Heron", metadata={"mood": "cross", "app": "web"})) == ["m2"]
    for mood in ("cross", "sorry"):
        brain.add({"id": "chat", "messages": [{"id": "m2", "text": "Heron fell over!", "metadata": {"mood": mood}}]})
        assert cited(brain.recall("Heron", where={"mood": mood})) == ["m2"]


def test_an_empty_list_matches_nothing_and_one_value_matches_a_list(brain):
    brain.add({"id": "a", "text": "Heron", "collection": "x", "metadata": {"tags": ["db", "disk"]}})
    assert [cited(brain.recall("Heron", **{name: []})) for name in ("source_ids", "collections")] == [[], []]
    assert cited(brain.recall("Heron", metadata={"tags": "db"}, where={})) == ["a"]
    assert cited(brain.recall("Heron", metadata={"tags": ["db", "disk"]})) == ["a"]


def test_an_operator_in_metadata_is_refused_and_points_to_where(brain):
    response = brain.submit("x", metadata={"sev": {"$gte": 3}})
    assert problem(response) == (422, "invalid", "metadata")
    assert "`where`" in response.json()["detail"]


@pytest.mark.parametrize(
    ("where", "code", "field"),
    [
        ({"sev": {"$gt": None}}, "invalid", "where.sev.$gt"),
        ({"sev": {"$in": ["x" * 100] * 200}}, "limit_exceeded", "where"),
        ([], "invalid", "where"),
    ],
)
def test_a_bad_where_is_refused_alike_everywhere(brain, where, code, field):
    responses = [
        brain.submit("x", where=where),
        brain.post("graphs/views", {"where": where}),
        brain.get("sources", where=json.dumps(where)),
    ]
    assert {problem(response) for response in responses} == {(422, code, field)}


@pytest.mark.parametrize("where", ["{sev", '{"a": NaN}', '{"a": "\\ud800"}', "[" * 5000])
def test_a_listing_refuses_a_where_that_is_not_json(brain, where):
    assert problem(brain.get("sources", where=where)) == (422, "invalid", "where")


def test_the_longest_filters_fit_in_a_continuation(brain):
    brain.add({"id": "a", "text": "Heron"})
    names = [f"{n:03}{chr(34) * 29}" for n in range(1000)]
    filters = {"source_ids": names, "collections": names, "where": {"a": "x" * 16_000}, "metadata": {"a": "x" * 16_000}}
    continuation = brain.recall("Heron", iterative={}, **filters)["iterative"]["continuation"]
    ok(brain.post("followups", {"continuation": continuation, "followups": ["Heron"]}))


def test_a_listing_with_a_rare_match_goes_on_where_it_stopped():
    rows = [{"id": f"{n:06}", "metadata": {"n": n}} for n in range(MAX_EXAMINED + 10)]

    def fetch(after, limit):
        return rows[int(after or -1) + 1 :][:limit]

    where = json.dumps({"n": {"$in": [0, MAX_EXAMINED]}})
    first = filtered_page(fetch, where, "", 100)
    assert first["items"] == [rows[0]]
    assert filtered_page(fetch, where, first["next"], 100) == {"items": [rows[MAX_EXAMINED]], "next": None}
