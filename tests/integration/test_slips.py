"""A caller who forgets a field, or sends a null for it, is shown less and loses nothing."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from pydantic import ValidationError

from recallq import Client, ProblemError
from recallq.wire.scope import Scope
from recallq.wire.sources import Source
from tests.memory import change, now, propose
from tests.service import ALL_USERS, cited, ok, problem

ANA, BEN = {"user_id": "ana"}, {"user_id": "ben"}
WORDS = {"channels": ["lexical"]}


@pytest.fixture
def shop(brain):
    brain.add({"id": "help", "text": "A broken kettle is replaced."})
    brain.append("ana", {"id": "a1", "role": "user", "text": "My kettle leaks."}, scope=ANA | {"session_id": "s"})
    brain.append("ben", {"id": "b1", "role": "user", "text": "My kettle smokes."}, scope=BEN | {"session_id": "s"})
    return brain


@pytest.fixture
def client(stack, brain):
    with Client(stack.url, stack.token, brain=brain.name) as connected:
        yield connected


def stored(brain, id, **params):
    return brain.service.get(brain.url("sources", id), params=params)


def test_a_recall_or_a_view_that_names_no_user_sees_no_users_items(shop):
    for options in (
        {},
        {"scope": {"session_id": "s"}},
        {"mode": "history"},
        {"exact": {"kind": "source", "id": "ana"}},
    ):
        assert cited(shop.recall("kettle", **options)) == ["help"]
    assert sorted(cited(shop.recall("kettle", **ALL_USERS))) == ["a1", "b1", "help"]
    assert sorted(cited(shop.recall("kettle", scope=ANA, **ALL_USERS))) == ["a1", "help"]
    assert sorted(cited(shop.as_token(scope=BEN).recall("kettle", **ALL_USERS))) == ["b1", "help"]
    assert "leaks" not in str(shop.service.result(shop.post("graphs/views?wait=30", {})))


def test_a_write_that_names_no_user_is_refused_while_the_brain_holds_any_users_items(shop):
    writes = {
        "sources": lambda labels: {"sources": [{"text": "I am diabetic.", **labels}]},
        "sources/new/messages": lambda labels: {"messages": [{"text": "I am diabetic."}], **labels},
        "claims": lambda labels: {
            "subject": "a",
            "predicate": "b",
            "value": "c",
            "supports": [{"source_id": "help"}],
            **labels,
        },
        "repositories/app/snapshots": lambda labels: {
            "revision": "1",
            "files": [{"path": "a.py", "text": "pass"}],
            **labels,
        },
    }
    for path, body in writes.items():
        assert problem(shop.post(path, body({})))[:2] == (422, "scope_required"), path
        ok(shop.post(path, body(ALL_USERS)))
    ok(shop.post("sources", writes["sources"]({}), params=ALL_USERS))
    for user in ("ana", "ben"):
        ok(shop.service.delete(shop.url("users", user)))
    assert shop.add({"text": "Nobody is left."})[0]["outcome"] == "created"


def test_a_null_in_a_scope_is_refused_everywhere_and_a_replys_scope_can_be_sent_back(shop, client):
    null = {"scope": {"user_id": None}}
    refusals = [
        shop.submit("kettle", **null),
        shop.post("graphs/views", null),
        shop.post("sources", {"sources": [{"text": "Mine.", **null, **ALL_USERS}]}),
        shop.post("sources/new/messages", {"messages": [{"text": "Mine."}], **null}),
        propose(shop, "a|b|c", "help", **null),
        shop.service.put(shop.url("tasks", "t"), json=null),
        shop.service.post("/v1/tokens", json={"name": "t", "roles": {shop.name: "reader"}, **null}),
    ]
    assert {(status, field.endswith("scope.user_id")) for status, _, field in map(problem, refusals)} == {(422, True)}
    for call in (lambda: list(client.sources(user_id=None)), lambda: client.erase_source("ana", user_id=None)):
        with pytest.raises(ProblemError, match="`user_id` must not be null"):
            call()
    with pytest.raises(ValidationError, match="must not be null"):
        Scope(user_id=None)
    assert "a1" in cited(shop.recall("kettle", scope=ok(stored(shop, "ana"))["scope"]))


def test_require_scope_covers_every_route_that_can_be_narrowed(shop):
    ok(shop.service.patch(shop.path, json={"require_scope": ["user_id"]}))
    claim = ok(propose(shop, "Ana|has|a leak", "ana"))["id"]
    paths = ok(shop.service.get("/openapi.json"))["paths"]
    narrowed = [
        (method, path)
        for path, methods in paths.items()
        for method, route in methods.items()
        if any(parameter["name"] == "for_all" for parameter in route.get("parameters", ()))
        and (method, path.rpartition("/")[2]) not in {("post", "sources"), ("post", "messages"), ("post", "claims")}
    ]
    assert {("get", "/v1/brains/{brain}/sources/{id}"), ("delete", "/v1/brains/{brain}/claims/{id}")} < set(narrowed)
    for method, path in narrowed:
        url = path.format(brain=shop.name, id=claim if "/claims/" in path else "ana", name="app", message_id="1")
        assert problem(shop.service.request(method, url)) == (422, "scope_required", "user_id"), path
    assert [stored(shop, "ana", **named).status_code for named in (ANA, BEN, ALL_USERS)] == [200, 404, 200]


def test_a_call_for_what_is_unowned_reads_and_changes_no_users_source(shop):
    unowned = {"unowned": "true"}
    assert [source["id"] for source in ok(shop.get("sources", **unowned))["items"]] == ["help"]
    assert shop.service.delete(shop.url("sources", "ana"), params=unowned).status_code == 404
    taken = shop.post("sources", {"sources": [{"id": "ana", "messages": [{"text": "Gone."}]}]}, params=unowned)
    assert problem(taken)[:2] == (409, "source_scope_conflict")
    shop.service.result(shop.post("sources", {"sources": [{"id": "help", "text": "No.", **ALL_USERS}]}, params=unowned))
    assert ok(stored(shop, "help"))["scope"] == {"repositories": [], "areas": []}


def test_what_was_edited_out_is_read_only_with_the_grant(brain):
    brain.add({"id": "wifi", "text": "The wifi password is hunter2."})
    claim, then = ok(propose(brain, "The door code|is|hunter2", "wifi")), now()
    brain.add({"id": "wifi", "text": "The wifi password is in the vault."})
    ok(change(brain, claim, "revise", value="in the vault", supports=[{"source_id": "wifi"}]))

    def past(caller):
        return [
            caller.submit("password", mode="history", wait=30),
            caller.submit("password", knowledge_at=then, wait=30),
            stored(caller, "wifi", version=1),
            caller.post("evidence", {"source_id": "wifi", "version": 1, "bytes": [0, 8]}),
            caller.get(f"claims/{claim['id']}/revisions"),
        ]

    writer = brain.as_token("writer")
    for refusal in (*past(writer), writer.get("versions/wifi"), writer.post("graphs/views", {"mode": "history"})):
        assert problem(refusal)[:2] == (403, "history_forbidden")
    for granted in (brain.as_token(history=True), brain.as_token("admin")):
        assert all("hunter2" in reply.text for reply in past(granted))
    for path in ("versions/wifi", f"claims/{claim['id']}/revisions"):
        newest = ok(writer.get(path, limit=1))
        assert (len(newest["items"]), newest["next"]) == (1, "2")
        assert "is_old" not in newest["items"][0]


def test_a_claim_shows_nothing_that_was_edited_out_of_its_support_without_the_grant(brain):
    brain.add({"id": "wifi", "title": "Not hunter2", "text": "The wifi password is hunter2."})
    writer = brain.as_token("writer")
    earlier = ok(propose(writer, "The wifi|has|a password", "wifi"))
    assert earlier["supports"][0]["excerpt"] == "The wifi password is hunter2."
    brain.add({"id": "wifi", "title": "Network", "text": "The wifi password is in the vault."})

    later = propose(writer, "The wifi|is|locked", {"source_id": "wifi", "version": 1})
    for reply in (later, writer.get("claims"), writer.post("graphs/views?wait=30", {})):
        assert "hunter2" not in str(ok(reply))
    recalled = writer.recall("wifi locked")["context"]["items"]
    assert {item["source"]["title"] for item in recalled if item["kind"] == "claim"} == {"Network"}
    assert "hunter2" in brain.get(f"claims/{earlier['id']}").text


def test_a_message_can_be_opened_without_the_grant_after_its_conversation_has_grown(brain):
    brain.append("chat", {"id": "1", "text": "Hello."})
    brain.append("chat", {"id": "2", "text": "Goodbye."})
    cited_before = {"source_id": "chat", "version": 1, "message_id": "1", "bytes": [0, 6]}
    assert ok(brain.as_token().post("evidence", cited_before))["text"] == "Hello."


def test_old_versions_leave_a_scope_with_their_source_and_come_back_with_it(brain):
    def write(text, project):
        brain.add({"id": "plan", "text": text, "scope": {"project": project}})

    def seen():
        recalls = [sales.recall("merger", **past, **WORDS) for past in ({"mode": "history"}, {"knowledge_at": then})]
        return [bool(cited(result)) for result in recalls] + [stored(sales, "plan", version=1).is_success]

    sales = brain.as_token(scope={"project": "sales"}, history=True)
    write("The merger is in May.", "sales")
    then = now()
    write("Nothing is planned.", "sales")
    assert seen() == [True] * 3
    write("Nothing is planned.", "board")
    assert seen() == [False] * 3
    write("Nothing is planned.", "sales")
    assert seen() == [True] * 3


def test_a_new_version_keeps_the_labels_that_it_leaves_out_until_they_are_cleared(brain, client):
    labels = {"title": "Rota", "collection": "ops", "metadata": {"team": "a"}, "origin": "wiki", "aliases": ["shifts"]}
    labels |= {"occurred_at": "2026-03-02T09:00:00Z", "expires_at": "2999-01-01T00:00:00Z"}
    cleared = dict.fromkeys(labels) | {"metadata": {}, "aliases": []}

    def held():
        return {name: value for name, value in ok(stored(brain, "rota")).items() if name in labels}

    client.add("Kim is on call.", id="rota", **labels)
    assert client.add("Kim is on call.", id="rota").outcome == "unchanged"
    assert client.add_many([Source(id="rota", text="Lee is on call.")])[0].outcome == "updated"
    assert held() == labels
    assert cited(brain.recall("on call", collection="ops", **WORDS)) == ["rota"]
    client.add_many([Source(id="rota", text="Lee is on call.", **cleared)])
    assert held() == cleared


def test_an_append_says_which_of_its_labels_it_cannot_change(client):
    client.append("chat", [{"text": "Hello."}], title="Greetings", collection="a")
    with pytest.warns(UserWarning, match="`collection`: not changed by an append") as warned:
        client.append("chat", [{"text": "Goodbye."}], title="Greetings", collection="b")
    assert [each.category for each in warned].count(UserWarning) == 1


def test_a_document_and_a_conversation_do_not_replace_each_other_until_one_is_retired(brain):
    brain.add({"id": "chat", "messages": [{"text": "Hello."}]}, {"id": "note", "text": "A note."})
    note, chat = {"id": "chat", "text": "A note."}, {"id": "note", "messages": [{"text": "Hello."}]}
    assert problem(brain.post("sources", {"sources": [note]})) == (409, "not_a_document", "sources[0].id")
    assert problem(brain.post("sources", {"sources": [chat]})) == (409, "not_a_conversation", "sources[0].id")
    ok(brain.post("sources/chat/retire", {}))
    assert brain.add(note)[0]["version"] == 2


def test_a_recall_after_an_acknowledged_append_finds_it_or_says_that_it_is_pending(client):
    def converse(user):
        outcomes = []
        for turn in range(5):
            scope, word = {"user_id": f"u{user}"}, f"zq{'abcde'[turn] * 4}"
            client.submit_append(f"chat-{user}", [{"text": f"My word is {word}."}], scope=scope)
            result = client.recall(word, scope=scope, **WORDS)
            found = any(word in item.text for item in result.context.items)
            outcomes.append("found" if found else "pending" if result.coverage.not_indexed else "missed")
        return outcomes

    with ThreadPoolExecutor(8) as callers:
        outcomes = {outcome for each in callers.map(converse, range(8)) for outcome in each}
    assert {"found"} <= outcomes <= {"found", "pending"}


def test_a_write_that_is_published_while_a_recall_waits_is_still_counted_as_pending(stack, brain):
    with psycopg.connect(stack.database_url) as publishing:
        publishing.execute("SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE", [brain.name])
        write = ok(brain.post("sources/chat/messages", {"messages": [{"text": "I drink tea."}], "scope": ANA}))
        ok(brain.service.patch("/v1/fleet/queues/merge", json={"paused": True}))
        try:
            recall = ok(brain.submit("tea", scope=ANA))
            publishing.rollback()
            brain.service.ended(write)
        finally:
            ok(brain.service.patch("/v1/fleet/queues/merge", json={"paused": False}))
    result = brain.service.ended(recall)["result"]
    assert (cited(result), result["coverage"]["not_indexed"]) == ([], 1)
