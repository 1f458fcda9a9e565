import random
from datetime import UTC, datetime, timedelta
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore

from recallq.integrations.langgraph import RecallqStore

ANA = {"user_id": "ana"}
NAMESPACES = [("a",), ("ab",), ("a", "b"), ("a", "b/c", "é %"), ("z", "b")]
FILTERS = [None, {"n": 1}, {"n": {"$gte": 1, "$ne": 2}}, {"by": {"name": "x"}}, {"by": {"name": {"$ne": "x"}}, "n": 0}]


def test_the_store_agrees_with_langgraphs_own_on_random_operations(client):
    rng, stores = random.Random(4), [RecallqStore(client, scope=ANA), InMemoryStore()]

    def plain(items):
        return sorted((item.namespace, item.key, item.value) for item in items if item)

    for _ in range(20):
        namespace, key = rng.choice(NAMESPACES), rng.choice(["k", "..", "x/y"])
        value = {"n": rng.randrange(3), "by": {"name": rng.choice("xy")}, "tags": ["t", None, 1.5]}
        deletes, prefix, filter = rng.random() < 0.25, namespace[: rng.randrange(3)], rng.choice(FILTERS)
        listing = {
            "prefix": rng.choice([None, ("a",), ("*", "b")]),
            "suffix": rng.choice([None, None, ("b",), ("b/c", "*")]),
            "max_depth": rng.choice([None, 1, 2]),
            "offset": rng.randrange(2),
        }
        for store in stores:
            store.delete(namespace, key) if deletes else store.put(namespace, key, value)
        ours, theirs = (plain([s.get(namespace, key), *s.search(prefix, filter=filter, limit=99)]) for s in stores)
        assert ours == theirs
        # LangGraph's own store goes on listing a namespace that has been emptied, or only read.
        filled = InMemoryStore()
        for item in stores[1].search((), limit=99):
            filled.put(item.namespace, item.key, item.value)
        assert stores[0].list_namespaces(**listing) == filled.list_namespaces(**listing)


def test_a_search_ranks_by_meaning_over_the_indexed_fields(client):
    store, notes = RecallqStore(client, scope=ANA), ("notes",)
    store.put(notes, "food", {"text": "She loves Italian food, above all pizza", "n": 1})
    store.put(notes, "work", {"text": "She works as a welder", "aside": "pizza", "n": 2}, index=["text"])
    store.put(notes, "secret", {"text": "pizza pizza"}, index=False, ttl=60)
    assert store.search(notes, query="what does she like to eat?")[0].key == "food"
    by_words = RecallqStore(client, scope=ANA, options={"channels": ["lexical"]})
    assert [item.key for item in by_words.search(notes, query="pizza")] == ["food"]
    assert [item.key for item in store.search(notes, query="welder pizza", filter={"n": {"$gt": 1}})] == ["work"]
    assert [item.key for item in store.search(notes, limit=1, offset=1)] == ["secret"]
    [expiry] = [source.expires_at for source in client.sources(for_all=["user_id"]) if source.expires_at]
    assert abs(expiry - datetime.now(UTC) - timedelta(hours=1)) < timedelta(minutes=10)
    store.put(notes, "secret", {"text": "pizza pizza"}, index=False)
    assert not any(source.expires_at for source in client.sources(**ANA))

    first = store.get(notes, "food")
    store.put(notes, "food", {"text": "She has gone off it"})
    second = store.get(notes, "food")
    assert (second.created_at, second.updated_at > first.updated_at) == (first.created_at, True)
    with pytest.raises(ValueError, match="at most 50"):
        store.search(notes, query="pizza", limit=51)


def test_keys_that_hold_the_same_text_are_each_found_and_deleted_alone(client):
    store, notes = RecallqStore(client, scope=ANA), ("notes",)
    for key in "abc":
        store.put(notes, key, {"text": "She prefers a window seat"})
    assert sorted(item.key for item in store.search(notes, query="which seat?")) == ["a", "b", "c"]
    assert len(client.recall("which seat?", scope=ANA).context.items) == 1
    store.delete(notes, "a")
    assert sorted(item.key for item in store.search(notes, query="which seat?")) == ["b", "c"]


class State(TypedDict):
    user: str
    said: str
    known: list[str]


@pytest.mark.anyio
async def test_one_graph_serves_many_users_and_erasing_one_takes_their_items(client):
    async def remember(state, runtime):
        namespace = ("memories", state["user"])
        known = await runtime.store.asearch(namespace, query=state["said"])
        await runtime.store.aput(namespace, "latest", {"text": state["said"]})
        return {"known": [item.value["text"] for item in known]}

    store = RecallqStore(client, scope=lambda namespace: {"user_id": namespace[1]})
    graph = StateGraph(State).add_node(remember).add_edge(START, "remember").compile(store=store)
    await graph.ainvoke({"user": "ana", "said": "I drink tea"})
    assert (await graph.ainvoke({"user": "ben", "said": "I drink coffee"}))["known"] == []
    assert (await graph.ainvoke({"user": "ana", "said": "What do I drink?"}))["known"] == ["I drink tea"]
    with pytest.raises(ValueError, match="too short"):
        store.search(("memories",))
    client.erase_user("ana")
    assert [store.get(("memories", user), "latest") is None for user in ("ana", "ben")] == [True, False]
