"""`format: text`, `excerpts` and `context_tokens` through the service."""

import pytest

from recallq.wire.results import Result
from recallq_shared.context import prompt
from recallq_shared.context.tokens import estimate_tokens
from tests.memory import propose
from tests.service import ALL_USERS, cited, problem, size_of


def paragraph(topic):
    return " ".join(f"The {topic} of café {n} is checked by the night staff." for n in range(12))


def test_the_text_is_what_the_budget_counts_and_each_citation_names_its_item(brain):
    brain.add({"id": "runbook", "title": "Vault runbook", "text": "Ana signs off on Vault changes."})
    assert propose(brain, "Vault|is approved by|Ana", "runbook").is_success
    plain, result = (brain.recall("who approves Vault changes", **options) for options in ({}, {"format": "text"}))
    assert result["context_bytes"] == len(result["text"].encode()) < plain["context_bytes"] / 2
    by_kind = {item["kind"]: item["citation"] for item in result["context"]["items"]}
    assert f"{by_kind['fragment']}\n> Ana signs off on Vault changes.\n" in result["text"]
    assert f"{by_kind['claim']} (claim: proposed)\n> Vault is approved by Ana\n" in result["text"]
    assert not {"text", "context_tokens"} & plain.keys()
    assert not any("citation" in item for item in plain["context"]["items"])


@pytest.mark.parametrize("kind", ["document", "message"])
def test_neighbours_are_joined_by_the_very_white_space_of_the_version_that_is_cited(brain, kind):
    for gap in ("\r\n\t\r\n", "\r\n \r\n"):
        text = paragraph("boiler room") + gap + paragraph("boiler pump")
        brain.add({"id": "a", "text": text} if kind == "document" else {"id": "a", "messages": [{"text": text}]})
        [item] = brain.recall("boiler room and pump", format="text")["context"]["items"]
        assert (item["text"], item["source"]["bytes"]) == (text, [0, len(text.encode())])


def test_a_neighbour_that_the_caller_may_not_see_does_not_come_along(brain):
    turns = [
        {"id": "q", "speaker": "Ben", "text": "Porto or Lisbon?"},
        {"id": "a", "speaker": "Ana", "text": "The second one."},
    ]
    brain.add({"id": "chat", "messages": turns})
    assert sorted(cited(brain.recall("second one", channels=["lexical"], format="text"))) == ["a", "q"]
    assert cited(brain.recall("second one", channels=["lexical"], format="text", speaker="Ana")) == ["a"]


def test_a_followup_counts_its_citations_on_and_may_quote_the_rest_of_an_excerpted_fragment(brain):
    text = f"Walrus is the password. {paragraph('lift')} {paragraph('door')}"
    brain.add({"id": "a", "text": text})
    first = brain.recall("password", format="text", context_bytes=1024, iterative={})
    asked = {"continuation": first["iterative"]["continuation"], "followups": ["lift", "door", "password"]}
    second = brain.service.result(brain.post("followups?wait=30", asked))
    assert ("Walrus" in first["text"], "Walrus" in second["text"], "café" in second["text"]) == (True, False, True)
    items = first["context"]["items"] + second["context"]["items"]
    assert [item["citation"] for item in items] == [f"[c{n + 1}]" for n in range(len(items))]
    assert second["iterative"]["merged_ids"] == [item["id"] for item in items]
    view = brain.service.result(brain.post("graphs/views?wait=30", {"start": [items[-1]["id"]]}))
    assert ("." in items[-1]["id"], len(view["start"])) == (True, 1)
    assert all(text.encode()[slice(*item["source"]["bytes"])].decode() == item["text"] for item in items)


def test_a_budget_in_tokens_replaces_the_default_in_bytes_and_holds_beside_one_that_is_given(brain):
    brain.add(*({"id": f"s{n}", "text": paragraph(f"boiler {n}")} for n in range(20)))
    roomy = brain.recall("boiler", context_tokens=20_000, limit=20)
    assert size_of(roomy["context"]) > 8192
    assert brain.recall("boiler", context_tokens=20_000, context_bytes=2000)["context_bytes"] <= 2000
    tight = brain.recall("boiler", context_tokens=500, format="text")
    assert 100 < estimate_tokens(tight["text"]) == tight["context_tokens"] <= 500
    assert problem(brain.submit("boiler", context_tokens=10)) == (422, "invalid", "context_tokens")


def test_a_recall_for_all_users_says_whose_each_item_is(brain):
    brain.add({"id": "rules", "text": "The gate closes at ten."})
    brain.append("chat", {"id": "m1", "text": "My gate code is 4411."}, scope={"user_id": "ana"})
    assert propose(brain, "Ana|has the gate code|4411", {"source_id": "chat", "message_id": "m1"}).is_success
    result = brain.recall("gate code", format="text", **ALL_USERS)
    owners = {(i["kind"], i["source"]["id"]): i["source"].get("user_id") for i in result["context"]["items"]}
    assert owners == {("fragment", "rules"): None, ("fragment", "chat"): "ana", ("claim", "chat"): "ana"}
    assert result["text"].count("(user ana") == 2
    own = brain.recall("gate code", format="text", scope={"user_id": "ana"})
    assert not any("user_id" in item["source"] for item in own["context"]["items"])
    assert all("users_left_out" not in each["coverage"] and "Warning" not in each["text"] for each in (result, own))


def test_a_recall_that_names_no_user_says_that_it_left_the_users_out(brain):
    brain.add({"id": "rules", "text": "The gate closes at ten."})
    assert "users_left_out" not in brain.recall("gate")["coverage"]
    brain.append("chat", {"text": "My locker code is 4411."}, scope={"user_id": "ana"})
    for query in ("gate", "locker"):
        result = brain.recall(query, format="text", channels=["lexical"])
        assert result["coverage"]["users_left_out"] is True
        assert result["text"].startswith(prompt.preamble_of(Result.model_validate(result)))
        assert (prompt.USERS_LEFT_OUT in result["text"], prompt.NO_MATCH in result["text"]) == (True, False)
