"""What holds for every integration."""

import importlib
import sys
from functools import partial

import httpx
import pytest

from recallq import AsyncClient, Client, ProblemError
from recallq.integrations import langchain, langgraph, llamaindex, openai_agents
from recallq.wire.scope import Scope

CLASSES = [
    langchain.RecallqRetriever,
    partial(langchain.RecallqChatMessageHistory, session_id="s"),
    langgraph.RecallqStore,
    llamaindex.RecallqRetriever,
    partial(llamaindex.RecallqMemory, session_id="s"),
    partial(openai_agents.RecallqSession, session_id="s"),
]
FORGOTTEN = [
    None,
    {},
    "ana",
    Scope(),
    {"user_id": None},
    {"user_id": "", "project": "p"},
    {"user_id": None, "project": "p"},
]


@pytest.mark.parametrize("make", CLASSES)
def test_a_scope_cannot_be_forgotten(make, stack):
    with Client(stack.url, stack.token) as client:
        with pytest.raises(TypeError, match="scope"):
            make(client)
        for scope in FORGOTTEN:
            with pytest.raises(ValueError, match='scope="unscoped"'):
                make(client, scope=scope)
        with pytest.raises(ValueError, match="userId"):
            make(client, scope={"userId": "ana"})
        with pytest.raises(TypeError, match=r"recallq\.Client"):
            make(AsyncClient(stack.url, stack.token), scope="unscoped")
        make(client, scope="unscoped")


@pytest.mark.parametrize(
    ("module", "needs", "extra"),
    [
        ("langchain", "langchain_core.chat_history", "langchain"),
        ("langgraph", "langgraph.store.base", "langgraph"),
        ("llamaindex", "llama_index.core.llms", "llamaindex"),
        ("openai_agents", "agents", "openai-agents"),
    ],
)
def test_a_missing_framework_names_the_extra_to_install(module, needs, extra, monkeypatch):
    monkeypatch.delitem(sys.modules, f"recallq.integrations.{module}")
    monkeypatch.setitem(sys.modules, needs, None)
    with pytest.raises(ImportError, match=rf"client\[{extra}\]"):
        importlib.import_module(f"recallq.integrations.{module}")


def test_a_scope_with_no_user_reads_no_users_items_and_shares_a_chat_only_if_told_to(stack, brain):
    with Client(stack.url, stack.token, brain=brain.name) as client:
        pinned = client.create_token("ana", {brain.name: "writer"}, scope={"user_id": "ana"})
        with Client(stack.url, pinned.token, brain=brain.name) as ana:
            anas = langchain.RecallqChatMessageHistory(ana, "1", scope="unscoped")
            anas.add_user_message("My locker code is 4417.")
            assert len(anas.messages) == 1
        assert langchain.RecallqChatMessageHistory(client, "1", scope="unscoped").messages == []
        assert langchain.RecallqRetriever(client, scope="unscoped").invoke("locker code") == []
        with pytest.raises(ProblemError, match="for_all"):
            langchain.RecallqChatMessageHistory(client, "2", scope={"project": "p"}).add_user_message("Hello.")
        shared = langchain.RecallqChatMessageHistory(client, "2", scope={"project": "p"}, for_all=["user_id"])
        shared.add_user_message("Hello.")
        assert len(shared.messages) == 1


def test_a_blank_query_or_a_failed_recall_finds_nothing_and_a_wrong_option_raises(client, stack, caplog):
    class Down(httpx.BaseTransport):
        def handle_request(self, request):
            return httpx.Response(503)

    ana = {"user_id": "ana"}
    client.add("Ana likes tea.", **ana)
    assert langchain.RecallqRetriever(client, scope=ana).invoke(" ") == []
    assert len(langchain.RecallqRetriever(client, scope=ana).invoke("tea " * 20_000)) == 1
    with pytest.raises(ProblemError, match="limit"):
        langchain.RecallqRetriever(client, scope=ana, k=0).invoke("tea")
    with Client(stack.url, stack.token, retries=0, transport=Down()) as down:
        assert langchain.RecallqRetriever(down, scope=ana).invoke("tea") == []
        assert llamaindex.RecallqRetriever(down, scope=ana).retrieve("tea") == []
        assert langgraph.RecallqStore(down, scope=ana).search(("a",), query="tea") == []
    assert caplog.text.count("without memory") == 3


def test_a_retriever_says_which_items_are_standing_and_which_are_excerpts(client):
    ana, options = {"user_id": "ana"}, {"context_bytes": 1024}
    rows = " ".join(f"Row {n} of the plan lists tables and chairs." for n in range(40))
    client.add("Keep replies brief.", id="tone", standing=True, **ana)
    client.add(f"{rows} The heron nests by the weir. {rows}", id="long", **ana)
    for found in (
        langchain.RecallqRetriever(client, scope=ana, options=options).invoke("heron"),
        llamaindex.RecallqRetriever(client, scope=ana, options=options).retrieve("heron"),
    ):
        flags = {each.metadata["source"]: each.metadata.keys() & {"standing", "truncated"} for each in found}
        assert flags == {"tone": {"standing"}, "long": {"truncated"}}
