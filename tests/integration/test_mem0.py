"""The sample is what `get_all` of mem0ai 2.2.1 returned for five memories of two users."""

import json
from pathlib import Path

import pytest

from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from tests.service import ok
from tests.uploading import states, stored, upload

EXPORT = (Path(__file__).parents[1] / "samples/mem0.json").read_text()
MEMORIES = json.loads(EXPORT)["results"]
PEANUTS, HOME, VOUCHER, PERMIT, SHELLFISH = (memory["id"] for memory in MEMORIES)


def read(text):
    return read_file("mem0.json", text.encode())


def test_each_memory_keeps_its_id_owners_date_metadata_and_expiry(brain):
    assert upload(brain, {"mem0.json": EXPORT})["mem0.json"]["warnings"] == ["its expired memories were left out"]
    assert states(brain).keys() == {PEANUTS, HOME, PERMIT, SHELLFISH}
    home = stored(brain, HOME)
    assert home["text"] == "Ana lives in Tromsø."
    assert home["scope"].items() >= {"user_id": "ana", "agent_id": "travel", "session_id": "trip-7"}.items()
    assert home["occurred_at"] == MEMORIES[1]["updated_at"].replace("+00:00", "Z")
    assert stored(brain, PEANUTS)["metadata"].items() >= {"topic": "food", "weight": 3, "role": "user"}.items()
    assert stored(brain, PERMIT)["expires_at"] == "2099-06-01T00:00:00Z"
    texts = [item["text"] for item in brain.recall("allergic", scope={"user_id": "ben"})["context"]["items"]]
    assert texts[0] == "Ben is allergic to shellfish."
    assert "peanuts" not in str(texts)


def test_a_later_export_doubles_nothing_and_brings_back_nothing_that_was_erased(brain):
    upload(brain, {"mem0.json": EXPORT})
    ok(brain.service.delete(brain.url("sources", PEANUTS)))
    assert upload(brain, {"later.json": json.dumps(MEMORIES)})["later.json"]["outcome"] == "unchanged"
    assert states(brain).keys() == {HOME, PERMIT, SHELLFISH}


def test_a_memory_of_an_agent_alone_is_shown_to_every_user_only_on_request(brain):
    files = {"mem0.json": json.dumps([*MEMORIES, {"id": "tone", "memory": "Be brief.", "agent_id": "travel"}])}
    assert upload(brain, files)["mem0.json"]["code"] == "scope_required"
    upload(brain, files, for_all=["user_id"])
    assert [stored(brain, id)["scope"].get("user_id") for id in ("tone", HOME)] == [None, "ana"]


@pytest.mark.parametrize("join", [json.dumps, lambda pages: "\n".join(map(json.dumps, pages))])
def test_the_answers_of_several_calls_may_share_a_file_and_overlap(join):
    assert read(join([{"results": MEMORIES[:2]}, {"results": MEMORIES[1:]}])).sources == read(EXPORT).sources


def test_what_an_export_lacks_or_loses_is_named():
    page = {"results": [MEMORIES[0], {"id": "x"}], "next": "?page=2", "relations": [{"source": "ana"}]}
    assert read(json.dumps(page)).warnings == [
        "its graph relations were not read",
        "is not the last page of the memories; export the others too",
        "record 2 holds no memory, and was left out",
    ]
    with pytest.raises(Refusal, match="memory 1, `metadata`"):
        read(json.dumps([MEMORIES[0] | {"metadata": "food"}]))


def test_a_list_of_computers_is_not_taken_for_memories():
    assert "memory: 16 GB" in read('[{"id": "pc-1", "memory": "16 GB", "created_at": "2026-01-02"}]').sources[0].text
