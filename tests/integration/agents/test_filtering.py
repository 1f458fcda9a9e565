"""Filters through the client, the command line and MCP."""

from datetime import date

import pytest

from tests.integration.agents.test_mcp import connected, sources
from tests.service import cited


@pytest.fixture
def incidents(brain):
    brain.add(
        {"id": "inc/1", "text": "Heron lost a disk.", "collection": "x", "metadata": {"sev": 1, "on": "2026-03-02"}},
        {"id": "inc/2,b", "text": "Heron failed over.", "collection": "y", "metadata": {"sev": 3}},
        {"id": "note", "text": "Heron is slow on Mondays.", "collection": "z", "metadata": {"sev": 4}},
    )
    return brain


def test_the_client_lists_by_filters_and_an_empty_list_matches_nothing(incidents, client):
    assert [each.id for each in client.sources(where={"on": {"$gte": date(2026, 3, 1)}})] == ["inc/1"]
    assert [each.id for each in client.sources(collections=("x", "z"), source_ids=["note", "inc/2,b"])] == ["note"]
    assert list(client.sources(source_ids=[])) == list(client.sources(collections=[])) == []


def test_the_command_line_filters_recalls_listings_and_graphs(incidents, recallq):
    severe = """--where '{"sev": {"$gte": 3}}' --json"""
    assert cited(recallq(f"ask Heron {severe} --source-prefix inc/").json()) == ["inc/2,b"]
    assert cited(recallq("ask Heron --collections x,y --source-id inc/2,b --json").json()) == ["inc/2,b"]
    assert [each["id"] for each in recallq(f"source list {severe}").json()] == ["inc/2,b", "note"]
    vertices = recallq(f"graph explore {severe} --collections x,z").json()["vertices"]
    assert {each["source"]["id"] for each in vertices if each.get("source")} == {"note"}


@pytest.mark.parametrize("where", ["", "sev>3", '{"sev": {"": 3}}'])
def test_a_where_that_the_shell_has_spoilt_is_refused(recallq, where):
    ran = recallq(f"ask Heron --where '{where}'")
    assert ran.code == 2
    assert "single quotes" in " ".join(ran.err.split())


@pytest.mark.anyio
async def test_a_model_filters_through_mcp(incidents):
    async with connected(incidents) as model:
        assert await model.sees("Heron", where={"sev": {"$gte": 3}}, source_prefix="inc/") == ["inc/2,b"]
        assert await model.sees("Heron", collections=["x", "y"], source_ids=["inc/1", "note"]) == ["inc/1"]
        assert sources((await model.call("recall_iterative", query="Heron", where={"sev": 4}))["hits"]) == ["note"]
        view = await model.call("explore_graph", where={"sev": 4})
        assert {each["source"]["id"] for each in view["vertices"] if each.get("source")} == {"note"}
        assert "where.sev.$regex" in await model.refused("recall", query="Heron", where={"sev": {"$regex": "1"}})
