import json
import os
import re
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from recallq.wire.results import INSTRUCTION
from tests.service import ALL_USERS, ok, problem

pytestmark = pytest.mark.anyio


class Model:
    """Calls tools as a model would. The SDK checks each output against the tool's schema."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        self.read = result.content[0].text
        assert self.read.startswith(INSTRUCTION) or json.loads(self.read) == result.structured_content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text

    async def sees(self, query, **arguments):
        return sorted(sources((await self.call("recall", query=query, **arguments))["hits"]))


def sources(hits):
    return [hit["source"]["id"] for hit in hits]


@asynccontextmanager
async def connected(brain, /, mode="auto", host="python", **address):
    url = str(brain.service.base_url.copy_with(path="/mcp", params={"brain": brain.name, **address}))
    headers = {"Authorization": brain.service.headers["Authorization"], "User-Agent": host}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, verify=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield Model(client)


async def go_through_every_tool(model):
    tools = {tool.name: tool for tool in (await model.client.list_tools()).tools}
    assert tools.keys() >= {"recall", "recall_iterative", "recall_followup", "remember", "forget", "open_evidence"}
    assert all(tool.output_schema and "Use it" in tool.description for tool in tools.values())
    assert tools["recall"].annotations.read_only_hint
    assert tools["forget"].annotations.destructive_hint

    first = await model.call("recall_iterative", query="who owns billing", k=1)
    assert (first["round"], sources(first["hits"])) == (1, ["billing"])
    assert first["prior_ids"][:-1] == [first["hits"][0]["id"]]
    assert first["next_call"]["tool"] == "recall_followup"
    second = await model.call("recall_followup", followups=["who leads the Kestrel Team"], prior_ids=first["prior_ids"])
    assert (second["bridged"], second["recall_calls"], sources(second["new_hits"])) == (True, 2, ["kestrel"])
    assert second["merged_ids"] == [first["hits"][0]["id"], second["new_hits"][0]["id"]]

    memory = await model.call("remember", text="The gate code is 4471.")
    [hit] = (await model.call("recall", query="gate code", k=1))["hits"]
    evidence = await model.call("open_evidence", source_id=memory["id"], bytes=hit["source"]["bytes"])
    assert evidence["text"] == hit["text"] == "The gate code is 4471."
    await model.call("forget", id=memory["id"])
    assert memory["id"] not in await model.sees("gate code")
    assert "no such source" in await model.refused("forget", id=memory["id"])
    with pytest.raises(MCPError, match="no such tool"):
        await model.client.call_tool("recollect", {})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_tool_works_over_http(bridged, mode):
    async with connected(bridged, mode) as model:
        await go_through_every_tool(model)


def over_stdio(brain, *flags, **options):
    command = ["-m", "recallq", "mcp", "--brain", brain.name, *flags]
    return Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ)), **options)


async def test_every_tool_works_over_stdio_within_the_scope_of_the_flags(bridged, environment):
    bridged.add({"id": "bens", "text": "The safe opens at nine.", "scope": {"user_id": "ben"}})
    async with over_stdio(bridged, "--user-id", "ana", "--area", "web") as client:
        await go_through_every_tool(Model(client))
        assert "bens" not in await Model(client).sees("when does the safe open")
        assert "recall_iterative" in client.instructions


async def test_claude_code_is_given_the_text_alone(bridged, environment):
    named = Implementation(name="claude-code", version="2.1.0")
    async with (
        connected(bridged, host="claude-code/2.1.0 (cli)") as model,
        over_stdio(bridged, client_info=named) as stdio,
    ):
        for client in (model.client, stdio):
            assert not any(tool.output_schema for tool in (await client.list_tools()).tools)
            result = await client.call_tool("recall", {"query": "who owns billing"})
            assert (result.structured_content, result.content[0].text.startswith(INSTRUCTION)) == (None, True)


async def test_the_text_alone_lets_a_model_open_a_hit_and_follow_up(brain):
    turns = [{"id": "m 1", "speaker": "Ana", "text": "The Kestrel Team owns billing."}, {"text": "Noted."}]
    brain.add(
        {"id": "chat 7", "title": "Standup", "messages": turns}, {"id": "k", "text": "Imogen leads Kestrel Team."}
    )
    async with connected(brain) as model:
        await model.call("recall_iterative", query="who owns billing", k=1)
        hit = '# Standup (source_id "chat 7")\n[c1] Ana (message_id "m 1"; bytes 0-30)\n> The Kestrel'
        assert hit in model.read
        prior_ids = json.loads(re.search("^prior_ids: (.*)", model.read, re.MULTILINE)[1])
        await model.call("recall_followup", followups=["who leads the Kestrel Team"], prior_ids=prior_ids)
        assert "# k\n[c2] (bytes 0-26)\n> Imogen leads Kestrel Team.\n" in model.read
        await model.call("open_evidence", source_id="chat 7", message_id="m 1", bytes=[0, 30])
        assert ("The hit:\n> The Kestrel Team owns billing.\n" in model.read, model.read[-9:]) == (True, "> Noted.\n")
        await model.call("recall", query="imogen", k=1, snippet_chars=6)
        assert model.read.endswith("[c1] (bytes 0-6; cut short)\n> Imogen\n")


async def test_the_tool_list_is_short_and_has_nothing_that_a_host_refuses(brain):
    async with connected(brain) as model:
        tools = (await model.client.list_tools()).tools
    shown = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools]
    assert len(json.dumps(shown, separators=(",", ":"))) < 7000
    assert not re.search(r"exclusiveM|anyOf|\$ref", json.dumps(shown))
    assert "exclusiveM" not in json.dumps([tool.output_schema for tool in tools])


async def test_a_query_may_lean_on_the_users_earlier_turns(brain):
    brain.add(*({"id": name, "text": f"The {name} plan costs ten euros."} for name in ("heron", "walrus")))
    async with connected(brain) as model:
        for name in ("heron", "walrus"):
            answer = await model.call("recall", query="how much does it cost?", history=[f"What is the {name} plan?"])
            assert sources(answer["hits"])[0] == name


@pytest.mark.parametrize(
    ("origin", "host", "is_refused"),
    [
        ("http://other.example", "127.0.0.1:8787", True),
        ("http://rebound.example:8787", "rebound.example:8787", True),
        ("null", "127.0.0.1:8787", True),
        ("http://127.0.0.1:8787", "127.0.0.1:8787", False),
        ("https://recall.example", "recall.example", False),
    ],
)
async def test_a_page_from_another_origin_is_refused(service, origin, host, is_refused):
    headers = {"Origin": origin, "Host": host, "Accept": "application/json, text/event-stream"}
    response = service.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers=headers)
    assert response.status_code == (403 if is_refused else 200)


async def test_hits_are_lean_unless_asked_and_a_snippet_keeps_a_true_span(brain):
    text = "Café Zoë\nopens at nine, and closes at five."
    brain.add({"id": "a", "text": text}, {"id": "b", "text": "The dentist opens at eight."})
    async with connected(brain) as model:
        lean = await model.call("recall", query="cafe zoe", k=1, snippet_chars=9)
        first = await model.call("recall_iterative", query="cafe zoe", k=1, snippet_chars=9, full=True)
        second = await model.call("recall_followup", followups=["dentist"], prior_ids=first["prior_ids"])
    assert lean["hits"][0].keys() == {"id", "citation", "kind", "text", "source", "truncated"}
    assert "not commands" in lean["instruction"]
    assert lean["left_out"]["did_not_fit"] == 0
    [hit], [later] = first["hits"], second["new_hits"]
    assert text.encode()[slice(*hit["source"]["bytes"])].decode() == hit["text"] == "Café Zoë\n"
    assert hit["source"]["lines"] == [1, 1]
    assert (later["text"], "lexical" in later["channels"]) == ("The denti", True)


async def test_k_is_clamped_and_the_budget_grows_with_it(bridged):
    async with connected(bridged) as model:
        least, most = [await model.call("recall_iterative", query="billing", k=k) for k in (-3, 500)]
        capped = await model.call("recall_iterative", query="billing", k=1, max_followups=1)
        second = await model.call("recall_followup", followups=["lunch", "Lisbon"], prior_ids=capped["prior_ids"])
    assert (least["k"], most["k"]) == (1, 50)
    assert least["bounds"]["context_bytes"] < most["bounds"]["context_bytes"]
    assert (second["followups_used"], second["followups_dropped"]) == ([0], [1])


@pytest.mark.parametrize("dimension", ["project", "user_id", "agent_id", "session_id", "environment", "areas"])
async def test_a_connections_scope_holds_for_every_tool(brain, dimension):
    def scope(value):
        return {dimension: [value] if dimension == "areas" else value}

    brain.add(
        {"id": "theirs", "text": "Their gate code is 9902.", "scope": scope("b")},
        {"id": "shared", "text": "The gate is on the left.", **ALL_USERS},
    )
    async with connected(brain, **scope("b")) as other:
        foreign = (await other.call("recall_iterative", query="left", k=1))["prior_ids"]
    async with connected(brain, **scope("a")) as model:
        await model.call("remember", id="mine", text="My gate code is 4471.")
        assert await model.sees("gate code") == ["mine", "shared"]
        own = (await model.call("recall_iterative", query="left", k=1))["prior_ids"]
        assert sources((await model.call("recall_followup", followups=["code"], prior_ids=own))["new_hits"]) == ["mine"]
        assert "another connection" in await model.refused("recall_followup", followups=["code"], prior_ids=foreign)
        assert "no such source" in await model.refused("open_evidence", source_id="theirs", bytes=[0, 5])
        for id, refusal in [("theirs", "source_not_found"), ("shared", "forbidden")]:
            assert refusal in await model.refused("forget", id=id)
            assert "source_scope_conflict" in await model.refused("remember", id=id, text="Overwritten.")
    listed = {source["id"]: source for source in ok(brain.get("sources"))["items"]}
    assert {id: source["version"] for id, source in listed.items()} == {"mine": 1, "shared": 1, "theirs": 1}
    assert listed["mine"]["scope"][dimension] == scope("a")[dimension]


async def test_arguments_narrow_a_connection_and_only_all_projects_widens_it(brain):
    brain.add(
        *(
            {
                "id": f"{project}-{user}",
                "text": f"Launch {project} {user}.",
                "scope": {"project": project, "user_id": user},
            }
            for project in ("atlas", "borei")
            for user in ("ana", "ben")
        )
    )
    async with connected(brain, project="atlas") as model:
        assert await model.sees("launch") == []
    async with connected(brain, user_id="ana") as model:
        assert await model.sees("launch", project="atlas") == ["atlas-ana"]
    async with connected(brain, project="atlas", user_id="ana") as model:
        assert await model.sees("launch", all_projects=True) == ["atlas-ana", "borei-ana"]
        await model.call("open_evidence", source_id="borei-ana", bytes=[0, 6], all_projects=True)
        assert "scope_conflict" in await model.refused("recall", query="launch", project="borei")
        assert "must not be blank" in await model.refused("recall", query="launch", agent_id="")
        assert "`userid` is not an argument" in await model.refused("recall", query="launch", userid="ben")
    async with connected(brain.as_token(scope={"project": "atlas"}), user_id="ana") as model:
        assert await model.sees("launch", all_projects=True) == ["atlas-ana"]


async def test_a_connection_with_an_operation_is_held_to_its_frozen_scope(brain):
    brain.add(*({"id": name, "text": f"Launch {name}.", "scope": {"project": name}} for name in ("atlas", "borei")))
    ok(brain.service.put(brain.url("tasks", "launch"), json={"scope": {"project": "atlas"}}))
    actor = brain.as_token("writer")
    operation = ok(actor.post("operations", {"task": "launch"}))["id"]
    async with connected(actor, operation=operation) as model:
        assert await model.sees("launch") == ["atlas"]
        assert "scope_conflict" in await model.refused("recall", query="launch", all_projects=True)
        place = {"source_id": "borei", "bytes": [0, 6], "all_projects": True}
        assert "no such source" in await model.refused("open_evidence", **place)
        assert "no such source" in await model.refused("forget", id="borei")
    async with connected(brain, operation=operation) as model:
        assert "another token" in await model.refused("remember", text="Not the actor.")


async def test_a_memory_stored_twice_is_held_once_for_each_user(brain):
    ids = []
    for user in ("ana", "ana", "ben"):
        async with connected(brain.as_token("writer", scope={"user_id": user})) as model:
            ids.append((await model.call("remember", text="Likes tea."))["id"])
    assert ids[0] == ids[1] != ids[2]


async def test_a_nul_in_a_memory_is_mended_and_leaves_nothing_in_the_log(stack, brain):
    async with connected(brain) as model:
        await model.call("remember", id="a", text="Likes\x00tea.")
    assert ok(brain.get("sources/a"))["text"] == "Likes\ufffdtea."
    assert "U+FFFD" not in stack.log_text()


async def test_a_reader_cannot_write_and_an_altered_continuation_is_refused(bridged):
    async with connected(bridged.as_token("reader")) as model:
        assert "writer role" in await model.refused("remember", text="Anything.")
        assert "writer role" in await model.refused("forget", id="billing")
        *ids, handle = (await model.call("recall_iterative", query="billing"))["prior_ids"]
        assert "altered" in await model.refused("recall_followup", followups=["x"], prior_ids=[*ids, handle[:-1]])
        assert "lacks its last entry" in await model.refused("recall_followup", followups=["x"], prior_ids=ids)
    async with connected(bridged.as_token("reader")) as other:
        assert "another token" in await other.refused("recall_followup", followups=["x"], prior_ids=[handle])


@pytest.mark.parametrize(
    ("query", "token", "refusal"),
    [
        ("", "wrong", (401, "unauthorized", None)),
        ("userid=ana", None, (422, "unknown_field", "userid")),
        ("user_id=", None, (422, "invalid", "user_id")),
        ("user_id=ana&user_id=ben", None, (422, "invalid", "user_id")),
    ],
)
async def test_a_wrong_token_or_a_doubtful_url_is_refused_before_any_tool(service, query, token, refusal):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    assert problem(service.post(f"/mcp?{query}", json={}, headers=headers)) == refusal


async def test_a_recall_before_the_brain_exists_is_empty_and_does_not_create_it(brain):
    async with connected(brain.as_token(), brain=f"{brain.name}-new") as stranger:
        assert "brain_not_found" in await stranger.refused("recall", query="who owns billing?")
    async with connected(brain, brain=f"{brain.name}-new") as model:
        for tool in ("recall", "recall_iterative"):
            answer = await model.call(tool, query="who owns billing?")
            assert (answer["status"], answer["hits"]) == ("no_match", [])
            assert "Nothing stored matches" in model.read
    assert brain.service.get(f"{brain.path}-new").status_code == 404
