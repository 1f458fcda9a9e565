"""What became of the sources and messages that a recall expected."""

import pytest

from tests.service import ALL_USERS, ok

KAYAK = {"id": "kayak", "text": "The Osprey kayak costs 640 euros.", "collection": "shop", "occurred_at": "2026-03-02"}


def fate(brain, id, query="kayak", **options):
    [expected] = brain.recall(query, expect=[id], **{"channels": ["lexical"]} | options)["expected"]
    return expected


def test_each_outcome_of_the_search_is_told_apart(brain, recallq):
    long = [{"id": f"long{n}", "text": f"Kayak {n} trip. " + f"Paddle{n} onwards. " * 45} for n in range(2)]
    brain.add(KAYAK, KAYAK | {"id": "copy"}, *long, {"id": "lunch", "text": "Lunch is at noon."})
    brain.add({"id": "old", "text": "The kayak is sold out."})
    ok(brain.post("sources/old/retire", {}))
    ids = ["kayak", "copy", "long0", "lunch", "old", "absent"]
    result = brain.recall("Osprey kayak", channels=["lexical"], limit=1, expect=ids)
    outcomes = [each["outcome"] for each in result["expected"]]
    assert sorted(outcomes[:2]) == ["dropped", "returned"]
    assert outcomes[2:] == ["ranked_low", "not_matched", "retired", "not_found"]
    assert result["expected"][2]["ranks"] == {"lexical": 3}
    assert fate(brain, "long0", "Osprey kayak", context_bytes=1024, excerpts=False)["outcome"] == "did_not_fit"
    assert fate(brain, "old", mode="history")["outcome"] == "returned"
    assert "Expected kayak: kept out by collection" in recallq("ask kayak --expect kayak --collection hr").out


@pytest.fixture(scope="module")
def shop(service):
    brain = service.new_brain()
    brain.add(KAYAK | {"scope": {"project": "p"}, "metadata": {"sev": 1}})
    brain.append("chat", {"id": "m1", "role": "user", "content": "I own a kayak."}, scope={"user_id": "ana"})
    return brain


@pytest.mark.parametrize(
    ("options", "filters"),
    [
        ({"scope": {"project": "q"}}, ["scope.project"]),
        ({"collection": "shop", "where": {"sev": 2}}, ["where"]),
        ({"speaker": "Ana", "occurred_from": "2026-04-01"}, ["speaker", "occurred_from"]),
        ({"source_ids": []}, ["source_ids"]),
        ({"mode": "strict_accepted"}, ["mode"]),
        ({"knowledge_at": "2020-01-01"}, ["knowledge_at"]),
    ],
)
def test_the_filters_that_kept_it_out_are_named(shop, options, filters):
    assert fate(shop, "kayak", **options) == {"id": "kayak", "outcome": "filtered", "filters": filters}


def test_a_message_is_found_only_for_its_user(shop):
    ana = {"scope": {"user_id": "ana"}}
    assert fate(shop, "m1", **ana)["source"] == fate(shop, "m1", **ALL_USERS)["source"] == "chat"
    assert fate(shop, "m1", **ana, in_prompt={"source_id": "chat", "messages": 1})["filters"] == ["in_prompt"]
    assert fate(shop, "m1") == fate(shop, "m1", scope={"user_id": "ben"}) == {"id": "m1", "outcome": "not_found"}


def test_what_waits_for_the_index_says_so(brain, recallq):
    assert recallq("fleet pause ingest").code == 0
    try:
        ok(brain.post("sources", {"sources": [KAYAK]}))
        assert fate(brain, "kayak")["outcome"] == "not_indexed"
    finally:
        recallq("fleet resume ingest")


@pytest.mark.parametrize("said", ["Lunch is at noon.", ""], ids=["with an item", "with none"])
@pytest.mark.parametrize("erased", ["sources/chat", "messages/m1?source_id=chat"])
def test_erasing_what_a_result_only_reported_on_withholds_it(brain, said, erased):
    brain.add(KAYAK)
    brain.append("chat", {"id": "m1", "text": said})
    job = ok(brain.submit("kayak", channels=["lexical"], source_ids=["kayak"], expect=["m1"], wait=30))
    assert job["result"]["expected"][0]["source"] == "chat"
    ok(brain.service.delete(f"{brain.path}/{erased}"))
    assert ok(brain.service.get(f"/v1/jobs/{job['id']}"))["error"]["code"] == "result_erased"
    assert fate(brain, "m1")["outcome"] == "not_found"
