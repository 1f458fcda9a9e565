"""`recallq user`, and standing facts and profiles on the command line and through MCP."""

import json

import pytest

from tests.integration.agents.test_mcp import connected
from tests.memory import propose
from tests.service import ALL_USERS, ok


@pytest.fixture
def claims(brain):
    brain.add(
        {"id": "help", "text": "Returns are free."}, {"id": "note", "text": "Ana, Porto.", "scope": {"user_id": "ana"}}
    )
    return [
        ok(propose(brain, "Ana|lives in|Porto", "note"))["id"],
        ok(propose(brain, "Returns|are|free", "help", **ALL_USERS))["id"],
    ]


def test_a_user_is_listed_shown_corrected_and_exported_without_what_is_shared(recallq, claims, tmp_path):
    own, shared = claims
    assert [(user["id"], user["claims"]) for user in recallq("user list --json").json()] == [("ana", 1)]
    held = recallq("user show ana --json").json()["held"]
    assert [[entry["id"] for entry in held[kind]] for kind in ("sources", "claims")] == [["note"], [own]]
    assert "help" not in recallq("user show ana").out + recallq("source list --user-id ana --no-shared").out
    assert "help" in recallq("source list --user-id ana").out
    assert "Ana lives in Lisbon" in recallq(f"user correct ana {own} Lisbon").out
    assert "shared" in recallq(f"user correct ana {shared} dear").err
    assert recallq(f"user export ana {tmp_path}/ana.jsonl").code == 0
    assert json.loads((tmp_path / "ana.jsonl").read_text().splitlines()[-2])["value"] == "Lisbon"
    assert recallq(f"user export nobody {tmp_path}/nobody.jsonl").code != 0
    assert not (tmp_path / "nobody.jsonl").exists()


def test_standing_facts_are_marked_and_listed_on_the_command_line(recallq, claims):
    assert recallq("source standing note").code == recallq(f"claim revise {claims[1]} --standing").code == 0
    assert [source["id"] for source in recallq("source list --standing --json").json()] == ["note"]
    assert [claim["id"] for claim in recallq("claim list --standing --json").json()] == [claims[1]]


def test_a_profile_is_read_and_marked_on_the_command_line(recallq, claims):
    assert recallq("ask --profile --user-id ana --format text").out.endswith("> Ana, Porto.\n")
    assert recallq("user mark ana hidden note").code == 0
    assert "Ana, Porto." not in recallq("ask --profile --user-id ana").out
    assert "hidden" in recallq("user show ana").out
    assert recallq("user mark ben none note").code != 0
    assert "user" in recallq("ask --profile").err


@pytest.mark.anyio
async def test_an_agent_reads_the_profile_of_its_connections_user(brain, claims):
    async with connected(brain, user_id="ana") as model:
        hits = (await model.call("recall", profile=True))["hits"]
        assert [(hit["text"], hit["profile"]) for hit in hits] == [("Ana lives in Porto", True), ("Ana, Porto.", True)]
        assert "(source_id note; bytes 0-11)\n> Ana, Porto." in model.read
    async with connected(brain) as model:
        assert "scope_required" in await model.refused("recall", profile=True)


@pytest.mark.anyio
async def test_an_agent_sets_and_changes_standing_facts(brain, claims):
    async def standing():
        return {hit["text"] for hit in (await model.call("recall", query="pad thai"))["hits"] if hit.get("standing")}

    async with connected(brain, user_id="ana") as model:
        memory = await model.call("remember", text="Call her Annie.", standing=True)
        await model.call("remember", text="Call her Nita.", id=memory["id"])
        await model.call("set_standing", id=claims[0], standing=True)
        assert await standing() == {"Call her Nita.", "Ana lives in Porto"}
        for id in (memory["id"], claims[0]):
            await model.call("set_standing", id=id, standing=False)
        assert await standing() == set()
        assert "shared" in await model.refused("set_standing", id="help", standing=True)
