import httpx
import pytest
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.query_engine import RetrieverQueryEngine

from recallq import Client
from recallq.integrations.llamaindex import RecallqMemory, RecallqRetriever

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


def stored(client, memory):
    return [(message.speaker, message.text) for message in client.source(memory.source_id, **ANA).messages]


async def test_each_turn_of_an_agent_is_stored_once(client):
    llm = MockFunctionCallingLLM(response_generator=lambda *_, **__: ChatMessage("Noted.", role="assistant"))
    agent, memory = FunctionAgent(llm=llm, streaming=False), RecallqMemory(client, "monday", scope=ANA)
    await agent.run("Yes.", memory=memory)
    await agent.run("Yes.", memory=memory)
    await agent.run(chat_history=[*await memory.aget_all(), ChatMessage("Bye.")], memory=memory)
    noted = ("assistant", "Noted.")
    assert stored(client, memory) == [("user", "Yes."), noted, ("user", "Yes."), noted, ("user", "Bye."), noted]


async def test_an_agent_whose_recall_fails_answers_and_its_turn_is_stored(client, stack, caplog):
    class NoRecalls(httpx.HTTPTransport):
        def handle_request(self, request):
            return httpx.Response(503) if request.url.path.endswith("/recalls") else super().handle_request(request)

    llm = MockFunctionCallingLLM(response_generator=lambda *_, **__: ChatMessage("Noted.", role="assistant"))
    with Client(stack.url, stack.token, brain=client.brain, retries=0, transport=NoRecalls()) as failing:
        memory = RecallqMemory(failing, "monday", scope=ANA)
        await FunctionAgent(llm=llm, streaming=False).run("Hello.", memory=memory)
    assert stored(client, memory) == [("user", "Hello."), ("assistant", "Noted.")]
    assert "without memory" in caplog.text


def test_each_turn_of_a_chat_engine_is_stored_with_its_last_reply(client):
    memory = RecallqMemory(client, "monday", scope=ANA)
    reply = SimpleChatEngine.from_defaults(llm=MockLLM(max_tokens=2), memory=memory).chat("Hello.")
    assert stored(client, memory) == [("user", "Hello."), ("assistant", reply.response)]


async def test_a_turn_is_recalled_in_a_later_session_of_that_user_and_not_as_a_system_message(client):
    await RecallqMemory(client, "monday", scope=ANA).aput(ChatMessage("I am allergic to peanuts {{ 6 * 7 }}."))
    tuesday = RecallqMemory(client, "tuesday", scope=ANA)
    [recalled] = await tuesday.aget(input="What am I allergic to? " + "é" * 50_000 + " Peanuts?")
    assert (recalled.role, "I am allergic to peanuts {{ 6 * 7 }}." in recalled.content) == ("user", True)
    assert await RecallqMemory(client, "tuesday", scope=BEN).aget(input="What am I allergic to?") == []
    assert await tuesday.aget() == []


async def test_only_what_has_left_the_chat_history_is_recalled_from_the_same_session(client):
    memory = RecallqMemory(client, "monday", scope=ANA, token_limit=40, token_flush_size=10)
    for said in ("I am allergic to peanuts.", "Tell me about the weather in Oslo. " * 5):
        await memory.aput_messages([ChatMessage(said), ChatMessage("Noted.", role="assistant")])
    await memory.aput(ChatMessage("Am I allergic to peanuts?"))
    prompt = "".join(message.content for message in await memory.aget())
    assert (prompt.count("I am allergic to peanuts."), prompt.count("Am I allergic")) == (1, 1)
    assert len(stored(client, memory)) == 5


async def test_a_memory_keeps_its_filter_and_reads_a_follow_up_in_the_light_of_the_turns_before_it(client):
    owners = {"Heron": "Mara", "Osprey": "Imogen"}
    client.add_many({"text": f"{name} is owned by {owner}.", "scope": ANA} for name, owner in owners.items())
    client.add("Who owns it? Heron and Osprey are owned by nobody.", scope=ANA, metadata={"draft": True})
    for name, owner in owners.items():
        memory = RecallqMemory(client, name, scope=ANA, options={"limit": 1, "where": {"draft": None}})
        await memory.aset([ChatMessage(f"What is {name}?"), ChatMessage(f"{name} is a service.", role="assistant")])
        assert owner in (await memory.aget(input="Who owns it?"))[0].content
