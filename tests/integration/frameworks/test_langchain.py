import pytest
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables.history import RunnableWithMessageHistory
from langchain_tests.integration_tests import RetrieversIntegrationTests

from recallq import ProblemError
from recallq.integrations.langchain import RecallqChatMessageHistory, RecallqRetriever

ANA, BEN = {"user_id": "ana"}, {"user_id": "ben"}
FACTS = [
    "Heron stores invoices.",
    "Heron is run by Mara.",
    "Heron moved to Oslo in May.",
    "Heron needs 8 GB of memory.",
]


@pytest.mark.anyio
class TestLangChainsOwnSuite(RetrieversIntegrationTests):
    retriever_constructor = RecallqRetriever
    retriever_query_example = "Heron"

    @pytest.fixture(autouse=True)
    def _filled(self, client):
        client.add_many({"text": text, "scope": ANA} for text in FACTS)
        self.client = client

    @property
    def retriever_constructor_params(self):
        return {"client": self.client, "scope": ANA}


@pytest.mark.anyio
async def test_a_retriever_keeps_to_its_scope_and_filters_and_attributes_each_document(client):
    client.add_many(
        {"id": f"d{n}", "text": text, "scope": ANA if n else BEN, "metadata": {"n": n, "source": "theirs"}}
        for n, text in enumerate(FACTS)
    )
    options = {"where": {"n": {"$lt": 2}}, "include_metadata": ["n", "source"]}
    retriever = RecallqRetriever(client, scope=ANA, options=options)
    [document] = retriever.invoke("Heron")
    assert document.page_content == FACTS[1]
    assert document.metadata.items() >= {"source": "d1", "n": 1, "bytes": [0, 21], "version": 1}.items()
    assert [each.page_content for each in await retriever.ainvoke("Heron", where={"n": 3})] == [FACTS[3]]
    with pytest.raises(ValueError, match="set once"):
        retriever.invoke("Heron", scope={})
    with pytest.raises(ValueError, match="where"):
        RecallqRetriever(client, scope=ANA, where={"n": 1})


def test_a_history_gives_every_message_back_as_it_was_however_long(client):
    long = 'A "quoted" línea\n' * 1200
    call = {"name": "write", "args": {"text": long, "span": [1, 2, 0], "object": {}}, "id": "c1"}
    picture = {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}
    messages = [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": "What is this?"}, picture], name="Ana", id="m1"),
        AIMessage("", tool_calls=[call], usage_metadata={"input_tokens": 1, "output_tokens": 2, "total_tokens": 3}),
        ToolMessage(long, tool_call_id="c1", name="write", status="error", artifact={"rows": 3}),
    ]
    history = RecallqChatMessageHistory(client, "s", scope=ANA, wait=False)
    history.add_messages(messages)
    history.add_messages([])
    assert history.messages == messages
    small, huge = (HumanMessage(["Look", picture | {"image_url": {"url": "A" * size}}]) for size in (200_000, 9 << 20))
    with pytest.warns(UserWarning, match="only the text is kept"):
        history.add_messages([small, huge])
    messages += [small, HumanMessage("Look")]
    client.submit_append(history.source_id, [{"role": "assistant", "content": "By hand."}], scope=ANA)
    assert history.messages == [*messages, AIMessage("By hand.")]
    history.clear()


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_two_users_with_one_session_id_have_a_history_each(client):
    def history(user):
        return RecallqChatMessageHistory(client, "1", scope={"user_id": user})

    chain = RunnableWithMessageHistory(FakeListChatModel(responses=["Noted."]), history)
    for user in ("ana", "ben"):
        chain.invoke(f"My name is {user}.", {"configurable": {"session_id": user}})
    assert [each.content for each in history("ana").messages] == ["My name is ana.", "Noted."]
    history("ana").clear()
    history("ana").clear()
    assert (history("ana").messages, len(history("ben").messages)) == ([], 2)
    assert RecallqRetriever(client, scope=ANA).invoke("What is my name?") == []


def test_a_misspelt_brain_is_not_taken_for_an_empty_history(client):
    with pytest.raises(ProblemError, match="no such brain"):
        _ = RecallqChatMessageHistory(client.for_brain("misspelt"), "s", scope=ANA).messages


def test_an_edited_message_comes_back_with_its_new_text_alone(client):
    history = RecallqChatMessageHistory(client, "s", scope={"user_id": "ana"})
    history.add_messages([HumanMessage("I live in Lisbon."), ToolMessage("sunny", tool_call_id="c1")])
    said, result = client.source(history.source_id, user_id="ana").messages
    client.edit_message(history.source_id, said.id, "I live in Porto.", user_id="ana")
    assert history.messages[0] == HumanMessage("I live in Porto.")
    assert "Lisbon" not in client.source(history.source_id, user_id="ana").model_dump_json()
    with pytest.raises(ProblemError, match="tool call or result"):
        client.edit_message(history.source_id, result.id, "rainy", user_id="ana")
