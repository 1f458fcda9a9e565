import pytest
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.memory import Memory
from llama_index.core.query_engine import RetrieverQueryEngine

from recallq.integrations.llamaindex import RecallqMemoryBlock, RecallqRetriever

ANA, BEN = {"user_id": "ana"}, {"user_id": "ben"}
pytestmark = pytest.mark.anyio


async def test_a_query_engine_answers_from_the_scopes_nodes(client):
    client.add("Ana's locker code is 4417.", id="ana-locker", scope=ANA)
    client.add("Ben's locker code is 9902.", id="ben-locker", scope=BEN)
    # This model answers with the prompt that it was given.
    engine = RetrieverQueryEngine.from_args(RecallqRetriever(client, scope=ANA), llm=MockLLM())
    response = await engine.aquery("What is the locker code?")
    assert [node.node.ref_doc_id for node in response.source_nodes] == ["ana-locker"]
    assert ("4417" in str(response), "9902" in str(response), "channels" in str(response)) == (True, False, False)


async def test_what_leaves_short_term_memory_is_recalled_in_a_later_session_of_that_user(client):
    def memory(session, scope, **limits):
        return Memory.from_defaults(session, memory_blocks=[RecallqMemoryBlock(client, scope=scope)], **limits)

    monday = memory("monday", ANA, token_limit=40, token_flush_size=10)
    for said in ("I am allergic to peanuts {{ 6 * 7 }}.", "Tell me about the weather in Oslo. " * 5, "Thanks."):
        await monday.aput_messages([ChatMessage(said), ChatMessage("Noted.", role="assistant")])
    system, *_ = await memory("tuesday", ANA).aget(input="What am I allergic to? " + "é" * 5000 + " Peanuts?")
    assert "I am allergic to peanuts {{ 6 * 7 }}." in system.content
    assert await memory("tuesday", BEN).aget(input="What am I allergic to?") == []
    assert await memory("tuesday", ANA).aget() == []


async def test_a_block_reads_a_follow_up_in_the_light_of_the_turns_before_it(client):
    owners = {"Heron": "Mara", "Osprey": "Imogen"}
    client.add_many({"text": f"{name} is owned by {owner}.", "scope": ANA} for name, owner in owners.items())
    block = RecallqMemoryBlock(client, scope=ANA, options={"limit": 1})
    for name, owner in owners.items():
        turns = [ChatMessage(f"What is {name}?"), ChatMessage(f"{name} is a service.", role="assistant")]
        assert owner in await block.aget([*turns, ChatMessage("Who owns it?")])
