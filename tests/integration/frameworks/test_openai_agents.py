import pytest
from agents import Agent, Runner, SessionSettings, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from recallq.integrations.openai_agents import RecallqSession

ANA = {"user_id": "ana"}
pytestmark = pytest.mark.anyio


@function_tool
def track(order: str) -> str:
    """Where an order is."""
    return f"Order {order} is in Rotterdam."


async def inputs_of_two_runs(session):
    steps = [function_call("track", {"order": "4417"}, call_id="c1"), *map(assistant_message, ("Rotterdam.", "Bye."))]
    model = ScriptedModel([[step] for step in steps])
    for said in ("Where is my blue kettle? It is order 4417.", "Thanks."):
        await Runner.run(Agent("shop", model=model, tools=[track]), said, session=session)
    return [call.input for call in model.calls]


async def test_an_agent_sees_what_it_would_with_the_sdks_own_session_and_its_words_can_be_recalled(client):
    ours, theirs = RecallqSession(client, "s", scope=ANA), SQLiteSession("s")
    assert await inputs_of_two_runs(ours) == await inputs_of_two_runs(theirs)
    for session in (ours, theirs):
        await session.add_items(
            [{"type": "reasoning", "id": "r", "summary": []}, {"type": "item_reference", "id": "r"}]
        )
    for limit in (None, 0, 2, 99):
        assert await ours.get_items(limit) == await theirs.get_items(limit)
    assert len(await RecallqSession(client, "s", scope=ANA, session_settings=SessionSettings(limit=3)).get_items()) == 3
    assert "blue kettle" in client.recall("kettle", scope=ANA).context.items[0].text
    assert await RecallqSession(client, "s", scope={"user_id": "ben"}).get_items() == []
    theirs.close()


async def test_long_reasoning_and_a_hosted_tools_output_come_back_whole_with_the_answer(client):
    items = [
        {"type": "mcp_list_tools", "id": "l", "server_label": "wiki", "tools": [{"description": "d" * 20_000}]},
        {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "gAAAA" * 20_000},
        {"type": "mcp_call", "id": "c", "name": "read", "arguments": "{}", "output": "Otters swim. " * 2000},
        {"type": "compaction", "id": "k", "encrypted_content": "gAAAA" * 20_000},
        {"role": "assistant", "content": "They do."},
    ]
    session = RecallqSession(client, "s", scope=ANA)
    await session.add_items(items)
    assert await session.get_items() == items
    assert "Otters swim." in client.recall("otters", scope=ANA).context.items[0].text


async def test_pictures_that_are_too_large_for_one_request_are_all_kept_and_their_words_can_be_filtered(client):
    picture = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * (7 << 20)}
    items = [{"role": "user", "content": [{"type": "input_text", "text": f"Otter {n}."}, picture]} for n in range(5)]
    session = RecallqSession(client, "s", scope=ANA)
    await session.add_items(items)
    assert [each == item for each, item in zip(await session.get_items(), items, strict=True)] == [True] * 5
    assert "Otter" in client.recall("otter", scope=ANA, where={"topic": {"$ne": "work"}}).context.items[0].text


async def test_popping_and_clearing_erase(client):
    session = RecallqSession(client, "s", scope=ANA)
    first, second = ({"role": "user", "content": text} for text in ("I live in Oslo.", "My password is swordfish."))
    assert await session.pop_item() is None
    await session.add_items([first, second])
    assert await session.pop_item() == second
    assert client.recall("swordfish", scope=ANA, channels=["lexical"]).status == "no_match"
    assert [await session.pop_item(), await session.pop_item()] == [first, None]
    await session.add_items([first])
    assert await session.get_items() == [first]
    await session.clear_session()
    assert (await session.get_items(), list(client.sources(for_all=["user_id"]))) == ([], [])
