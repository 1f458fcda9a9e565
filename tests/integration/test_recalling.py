"""A recall from its submit to its context."""

from recallq.wire.jobs import Job
from recallq.wire.results import Result
from tests.service import cited, ok, problem, size_of

KILN = [
    {"id": "kiln", "title": "Kiln upkeep", "text": "The tunnel kiln was relined by Ines Okafor last winter."},
    {"id": "ines", "title": "Ines Okafor", "text": "Ines Okafor answers to the Lisbon depot."},
    {"id": "clay", "text": "Clay deliveries arrive on the first Tuesday of the month."},
    {"id": "glaze", "text": "Glaze recipes are kept in the blue cabinet."},
]
FRESH = {"Cache-Control": "no-cache"}


def test_a_second_hop_comes_with_the_path_that_found_it(brain):
    brain.add(*KILN)
    result = brain.recall("who manages the person who relined the tunnel kiln?")
    assert cited(result)[:2] == ["kiln", "ines"]
    second = result["context"]["items"][1]
    assert "graph" in second["channels"]
    assert second["witness"]["anchor"]["source"] == "kiln"
    assert "Ines Okafor" in second["witness"]["path"][0]["evidence"]
    assert result["graph"]["state"] == "available"
    assert result["context_bytes"] == size_of(result["context"])


def test_a_submit_is_polled_at_its_location_and_times_each_stage(brain):
    brain.add(*KILN)
    submitted = brain.submit("clay deliveries")
    assert submitted.status_code == 202
    job = Job[Result].model_validate(ok(brain.service.get(submitted.headers["Location"], params={"wait": 30})))
    assert job.status == "succeeded"
    assert [stage.name for stage in job.stages] == ["lexical", "semantic", "graph", "merge"]
    assert all(stage.run_ms > 0 and stage.attempts == 1 for stage in job.stages)


def test_only_the_channels_asked_for_run(brain):
    brain.add(*KILN)
    job = ok(brain.submit("glaze recipes", channels=["semantic"], wait=30))
    assert [stage["name"] for stage in job["stages"]] == ["semantic", "merge"]
    assert job["result"]["context"]["items"][0]["channels"] == ["semantic"]


def test_an_empty_brain_has_no_match(brain):
    result = brain.recall("anything at all")
    assert (result["status"], result["graph"]["state"]) == ("no_match", "no_eligible_anchors")


def test_the_query_is_never_echoed(brain):
    brain.add(*KILN)
    assert "zanzibar" not in brain.submit("kiln zanzibar", wait=30, iterative={}, explain=True).text


def test_an_equal_recall_is_answered_from_the_cache_unless_it_says_no_cache(brain):
    brain.add(*KILN)
    options = {"reference_time": "2026-01-01", "limit": 3}
    first, again = (brain.recall("glaze recipes", **options) for _ in range(2))
    if again["expires_at"] != first["expires_at"]:
        again = brain.recall("glaze recipes", **options)
    assert (first["cached"], again["cached"]) == (False, True)
    assert again["context"] == first["context"]
    assert not brain.recall("glaze recipes", headers=FRESH, **options)["cached"]


def test_the_cache_never_answers_from_before_a_finished_write(brain):
    for number in range(8):
        brain.add({"id": "gate", "text": f"The gate code is {1000 + number}."})
        for _ in range(2):
            [item] = brain.recall("gate code")["context"]["items"]
            assert (item["text"], item["source"]["version"]) == (f"The gate code is {1000 + number}.", number + 1)


def test_the_order_of_arrival_changes_nothing(service):
    twins = [{"id": f"twin-{n}", "text": f"Pump {n} is serviced in spring."} for n in range(12)] + KILN
    together, apart = service.new_brain(), service.new_brain()
    together.add(*twins)
    for source in reversed(twins):
        apart.add(source)
    for query in ("when are pumps serviced", "who relined the kiln"):
        assert together.recall(query, limit=5)["context"] == apart.recall(query, limit=5)["context"]


def test_an_idempotency_key_returns_the_first_job_and_refuses_another_body(brain):
    key = {"Idempotency-Key": f"recall-{brain.name}"}
    assert ok(brain.submit("kiln", headers=key))["id"] == ok(brain.submit("kiln", headers=key, wait=30))["id"]
    assert problem(brain.submit("clay", headers=key)) == (422, "idempotency_key_reused", "Idempotency-Key")


def test_one_idempotency_key_does_not_serve_both_a_recall_and_a_write(brain):
    recalled, written = ({"Idempotency-Key": f"{first}-{brain.name}"} for first in ("recall", "write"))
    reused = (422, "idempotency_key_reused", "Idempotency-Key")
    ok(brain.submit("kiln", headers=recalled))
    assert problem(brain.post("sources", {"sources": [{"id": "a", "text": "Kiln."}]}, headers=recalled)) == reused

    # A write that was refused has made no job, so its key serves the corrected one.
    expired = {"id": "b", "text": "Clay.", "expires_at": "2001-01-01"}
    assert problem(brain.post("sources", {"sources": [expired]}, headers=written))[1] == "invalid"
    ok(brain.post("sources", {"sources": [{"id": "b", "text": "Clay."}]}, headers=written))
    assert problem(brain.submit("kiln", headers=written)) == reused
    assert [source["id"] for source in ok(brain.get("sources"))["items"]] == ["b"]


def test_an_exact_hit_is_pinned_first_and_needs_no_query(brain):
    brain.add(*KILN)
    exact = {"kind": "source", "id": "glaze"}
    assert cited(brain.recall(exact=exact)) == ["glaze"]
    assert cited(brain.recall("tunnel kiln", exact=exact))[:2] == ["glaze", "kiln"]
    assert brain.recall(exact={"kind": "source", "id": "none"})["status"] == "no_match"


def test_with_no_query_a_scope_lists_its_newest_items(brain):
    for day, user in enumerate(["u1", "u2", "u1", "u1"], start=1):
        brain.add(
            {"id": f"d{day}", "text": f"Note {day}.", "occurred_at": f"2026-03-0{day}", "scope": {"user_id": user}}
        )
    assert cited(brain.recall(scope={"user_id": "u1"})) == ["d4", "d3", "d1"]
    assert problem(brain.submit()) == (422, "invalid", "query")


def test_each_filter_is_applied_before_the_cut(brain):
    crowd = [{"id": f"crowd-{n}", "text": f"Parcel tracking, parcel tracking number {n}."} for n in range(250)]
    rare = {"collection": "c", "metadata": {"tier": [1]}, "occurred_at": "2020-05-05"}
    brain.add(*crowd, {"id": "rare", "messages": [{"id": "m", "speaker": "Uma", "text": "A parcel got wet."}], **rare})
    filters = [{"collection": "c"}, {"metadata": {"tier": [1]}}, {"speaker": "uma"}, {"occurred_before": "2021-01-01"}]
    for narrowed in filters:
        for channel in ("lexical", "semantic"):
            assert cited(brain.recall("parcel tracking", channels=[channel], **narrowed)) == ["m"], narrowed
    assert cited(brain.recall("parcel", metadata={"tier": []})) == []
    assert cited(brain.recall("parcel", occurred_from="2020-05-06")) == []


def test_only_the_metadata_keys_asked_for_are_shown(brain):
    brain.add({"id": "a", "text": "Rent is due on the fifth.", "metadata": {"team": "ops", "floor": 3}})
    assert "metadata" not in brain.recall("rent")["context"]["items"][0]["source"]
    shown = brain.recall("rent", include_metadata=["team", "absent"])["context"]["items"][0]["source"]
    assert shown["metadata"] == {"team": "ops"}


def test_explain_says_why_a_candidate_was_left_out(brain):
    brain.add(*KILN)
    first, second, *_ = brain.recall("Ines Okafor", limit=1, explain=True)["explain"]
    assert (first["left_out"], second["left_out"]) == (None, "ranked below the limit")
    assert first["signals"]


def test_a_follow_up_returns_only_new_items_and_says_which_found_each(brain):
    brain.add(*KILN)
    first = brain.recall("tunnel kiln", limit=1, iterative={"max_followups": 2})
    assert "Ines Okafor" in first["iterative"]["leads"]
    body = {"continuation": first["iterative"]["continuation"], "followups": ["Ines Okafor kiln", "glaze", "clay"]}
    second = brain.service.result(brain.post("followups?wait=30", body))
    assert [(item["source"]["id"], item["followup"]) for item in second["context"]["items"]] == [
        ("ines", 0),
        ("glaze", 1),
    ]
    round_two = second["iterative"]
    assert (round_two["followups_used"], round_two["followups_dropped"], round_two["recall_calls"]) == ([0, 1], [2], 3)
    assert round_two["merged_ids"] == [item["id"] for result in (first, second) for item in result["context"]["items"]]


def test_follow_ups_whose_shares_of_the_budget_are_too_small_still_get_an_item(brain):
    brain.add(*({"id": f"s{n}", "text": f"Heron note {n} about Kestrel Works. " * 30} for n in range(8)))
    first = brain.recall("heron", limit=2, context_bytes=1024, iterative={"max_followups": 8})
    body = {"continuation": first["iterative"]["continuation"], "followups": ["kestrel"] * 8}
    assert len(cited(brain.service.result(brain.post("followups?wait=30", body)))) == 1


def test_a_follow_up_keeps_the_scope_and_the_knowledge_time_of_the_first_round(brain):
    brain.add(KILN[0], KILN[1] | {"scope": {"project": "other"}})
    continuation = brain.recall("kiln", scope={"project": "mine"}, iterative={})["iterative"]["continuation"]
    brain.add({"id": "later", "text": "Ines Okafor has moved to Porto."})
    body = {"continuation": continuation, "followups": ["Ines Okafor"]}
    assert cited(brain.service.result(brain.post("followups?wait=30", body))) == []


def test_a_follow_up_has_the_deadline_that_the_first_round_asked_for(brain):
    continuation = brain.recall("kiln", iterative={}, deadline_seconds=20)["iterative"]["continuation"]
    job = Job[Result].model_validate(ok(brain.post("followups", {"continuation": continuation, "followups": ["clay"]})))
    assert round((job.deadline_at - job.submitted_at).total_seconds()) == 20


def test_a_continuation_that_is_altered_or_somebody_elses_is_refused(service, brain):
    brain.add(*KILN)
    continuation = brain.recall("kiln", iterative={})["iterative"]["continuation"]

    def refusal(at, sent):
        return problem(at.post("followups", {"continuation": sent, "followups": ["clay"]}))[:2]

    assert refusal(brain, continuation[:20] + continuation[20:].swapcase()) == (422, "continuation_invalid")
    assert refusal(brain.as_token(), continuation) == (403, "continuation_foreign")
    assert refusal(service.new_brain(), continuation) == (403, "continuation_foreign")
