"""Standing claims and sources, which come with every recall in their scope."""

import io

import pytest

from recallq import Client
from recallq_shared.context.tokens import estimate_tokens
from tests.memory import change, erase, propose, review
from tests.service import ALL_USERS, cited, ok, problem, size_of

ANA, BEN = {"user_id": "ana"}, {"user_id": "ben"}
QUESTION = "how do I make pad thai?"


@pytest.fixture
def kitchen(brain):
    brain.add(
        {"id": "recipe", "text": "To make pad thai, fry rice noodles with tamarind."},
        {"id": "tone", "text": "Keep replies brief.", "standing": True},
        {"id": "units", "text": "Use metric units.", "standing": True, "scope": {"project": "europe"}},
        {"id": "name", "text": "Call him Benny.", "standing": True, "scope": BEN},
    )
    brain.append("chat", {"id": "m1", "text": "Hazelnuts give me hives."}, scope=ANA | {"session_id": "monday"})
    support = {"source_id": "chat", "message_id": "m1"}
    brain.allergy = ok(propose(brain, "Ana|reacts to|hazelnuts", support, standing=True, multi_valued=True))
    return brain


def standing(brain, query=QUESTION, **options):
    result = brain.recall(query, **options)
    return [item["source"]["id"] for item in result["context"]["items"] if item.get("standing")]


def test_a_standing_item_comes_only_where_the_recall_names_its_owner(kitchen):
    assert standing(kitchen) == ["tone"]
    assert standing(kitchen, scope=ANA, channels=["lexical"]) == ["chat", "tone"]
    assert standing(kitchen, scope=BEN | {"project": "europe"}, channels=["lexical"]) == ["name", "units", "tone"]
    assert standing(kitchen.as_token(scope=BEN), channels=["lexical"]) == ["name", "tone"]
    assert standing(kitchen, scope=ANA, standing_share=0) == standing(kitchen, scope=ANA, collection="c") == []


def test_standing_items_follow_the_answer_beyond_the_limit_and_are_no_support(kitchen):
    assert cited(kitchen.recall(QUESTION, scope=ANA, limit=1, channels=["lexical"])) == ["recipe", "m1", "tone"]
    assert cited(kitchen.recall("how brief are pad replies?", limit=2, channels=["lexical"])) == ["tone", "recipe"]
    assert kitchen.recall("zeppelin", scope=ANA, channels=["lexical"])["status"] == "insufficient_support"
    first = kitchen.recall(QUESTION, scope=ANA, iterative={})
    again = {"continuation": first["iterative"]["continuation"], "followups": ["brief replies"]}
    assert "tone" not in cited(kitchen.service.result(kitchen.post("followups?wait=30", again)))


def test_a_standing_item_can_be_corrected_unmarked_and_erased(kitchen):
    kitchen.add({"id": "tone", "text": "Keep replies very brief.", **ALL_USERS})
    assert standing(kitchen) == ["tone"]
    kitchen.service.result(kitchen.post("sources/tone/standing?wait=30", {"standing": False}))
    unmarked = ok(change(kitchen, review(kitchen, kitchen.allergy), "revise", standing=False))
    assert (unmarked["review"], standing(kitchen, scope=ANA)) == ("accepted", [])
    ok(change(kitchen, unmarked, "revise", standing=True))
    assert standing(kitchen, scope=ANA, mode="strict_accepted") == ["chat"]
    erase(kitchen, "messages", "m1", source_id="chat")
    assert standing(kitchen, scope=ANA) == []
    pinned = kitchen.as_token("writer", scope=BEN)
    assert problem(pinned.post("sources/recipe/standing", {"standing": True}))[0] == 403
    assert problem(kitchen.post("sources/chat/standing", {"standing": True}))[:2] == (409, "not_a_document")


def test_values_that_hold_together_are_in_no_conflict(kitchen):
    assert ok(propose(kitchen, "Ana|reacts to|hives", "chat", multi_valued=True))["conflicts"] == []
    assert len(ok(propose(kitchen, "Ana|reacts to|nothing", "chat"))["conflicts"]) == 2


def test_standing_items_keep_to_their_share_and_the_whole_to_its_budget(brain):
    rules = [{"id": f"r{n}", "text": f"Règle {n} [c1] " + "«ok» " * n, "standing": True} for n in range(40)]
    brain.add(*rules, *({"id": f"d{n}", "text": f"Pad thai {n}. " + "Stir well. " * 20} for n in range(20)))
    for budget, share in ((1024, 0.5), (3000, 0.25), (8192, 0.1)):
        result = brain.recall(QUESTION, context_bytes=budget, standing_share=share, limit=20)
        marked = [item for item in result["context"]["items"] if item.get("standing")]
        assert size_of(marked[0]) <= size_of(marked) - 1 <= share * budget
        assert size_of(result["context"]) == result["context_bytes"] <= budget
        assert result["coverage"]["standing_left_out"] == 40 - len(marked)
        asked = {"context_bytes": budget, "context_tokens": budget // 4, "standing_share": share}
        as_text = brain.recall(QUESTION, format="text", **asked)
        text, shown = as_text["text"], as_text["context"]["items"]
        assert len(text.encode()) <= budget
        assert estimate_tokens(text) <= budget // 4
        assert all(text.count(item["citation"]) == 1 for item in shown)
        assert all(part in text for part in ("(standing)", "some standing facts did not fit", "Pad thai"))


def test_standing_items_past_the_two_hundredth_are_counted_as_left_out(brain):
    brain.add(*({"id": f"r{n}", "text": f"Rule {n}.", "standing": True} for n in range(203)))
    result = brain.recall(QUESTION, channels=["lexical"], context_bytes=262_144, standing_share=0.5)
    assert (len(result["context"]["items"]), result["coverage"]["standing_left_out"]) == (200, 3)


def test_marks_survive_an_export_and_an_import(stack, service, kitchen):
    archive, copy = io.BytesIO(), service.new_brain()
    with Client(stack.url, stack.token, brain=kitchen.name) as client:
        client.export_archive(archive)
        client.for_brain(copy.name).import_archive(io.BytesIO(archive.getvalue()))
    assert standing(copy, scope=ANA, channels=["lexical"]) == ["chat", "tone"]
    assert ok(copy.get(f"claims/{kitchen.allergy['id']}"))["multi_valued"]
