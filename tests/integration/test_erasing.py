import json

from recallq.wire.base import MAX_TEXT_BYTES
from tests.memory import erase, propose, purged
from tests.service import ALL_USERS, cited, ok, problem


def test_an_erased_source_is_gone_from_recall_history_and_earlier_results(brain):
    brain.add({"id": "a/b", "text": "The vault key is kept in Oslo."}, {"id": "c", "text": "The vault is blue."})
    brain.add({"id": "a/b", "text": "The vault key is kept in Bergen."})
    earlier = brain.service.ended(ok(brain.submit("vault key", wait=30)))

    assert erase(brain, "sources", "a/b").status_code == 204

    assert cited(brain.recall("vault key", mode="history")) == ["c"]
    assert ok(brain.service.get(f"/v1/jobs/{earlier['id']}"))["error"]["code"] == "result_erased"
    assert problem(erase(brain, "sources", "a/b"))[:2] == (404, "source_not_found")
    assert brain.add({"id": "a/b", "text": "The vault key is lost."})[0]["version"] == 1
    purged(brain)
    assert cited(brain.recall("vault key", mode="history")) == ["a/b", "c"]


def test_an_erased_message_leaves_the_rest_and_can_be_revived(brain):
    chat = {"id": "chat", "messages": [{"id": f"m{n}", "text": f"Parcel {n} has left."} for n in range(3)]}
    brain.add(chat)

    ok(erase(brain, "messages", "m1", source_id="chat"))

    assert sorted(cited(brain.recall("parcel", mode="history"))) == ["m0", "m2"]
    assert [message["id"] for message in ok(brain.get("sources/chat"))["messages"]] == ["m0", "m2"]
    assert problem(erase(brain, "messages", "m1", source_id="chat"))[1] == "message_not_found"
    assert brain.add(chat | {"revive": True})[0]["outcome"] == "updated"
    purged(brain)
    assert sorted(cited(brain.recall("parcel"))) == ["m0", "m1", "m2"]


def test_a_pinned_token_erases_only_what_carries_its_scope(brain):
    scopes = {"mine": {"user_id": "u1", "project": "p"}, "other": {"user_id": "u1"}, "theirs": {"user_id": "u2"}}
    brain.add(*({"id": id, "text": f"A note, {id}.", "scope": scope} for id, scope in scopes.items()))
    project, user = brain.as_token("writer", scope={"project": "p"}), brain.as_token("writer", scope={"user_id": "u1"})

    assert problem(erase(project, "sources", "other"))[0] == 403
    assert problem(erase(user, "sources", "theirs"))[0] == 404
    assert problem(erase(user, "users", "u2"))[0] == 403
    assert problem(erase(brain.as_token("reader"), "users", "u2"))[0] == 403
    ok(erase(project, "users", "u1"))
    assert sorted(cited(brain.recall("note", **ALL_USERS))) == ["other", "theirs"]
    ok(erase(brain, "users", "u1"))
    assert cited(brain.recall("note", **ALL_USERS)) == ["theirs"]
    assert user.get("status").status_code == 401
    audited = ok(brain.service.get("/v1/audit", params={"brain": brain.name}))["items"]
    assert [entry["details"] for entry in audited if entry["action"] == "token.revoke"] == [{"token": user.token_id}]


def test_erasing_one_user_shows_another_nothing_that_was_drawn_from_both(brain):
    brain.add(*({"id": user, "text": "I am in debt.", "scope": {"user_id": user}} for user in ("u1", "u2")))
    claim = ok(propose(brain, "Ana and Bo|are|in debt", "u1", "u2", **ALL_USERS))

    ok(erase(brain, "users", "u1"))

    assert brain.get(f"claims/{claim['id']}").status_code == 404
    assert cited(brain.recall("debt", scope={"user_id": "u2"}, mode="history")) == ["u2"]


def test_appends_cannot_take_a_conversation_past_the_limit_until_room_is_made(brain):
    brain.append("chat", {"id": "m1", "text": " " * (MAX_TEXT_BYTES - 2)})
    more = {"messages": [{"text": "Hello."}]}
    assert problem(brain.post("sources/chat/messages", more)) == (422, "limit_exceeded", "messages")
    ok(erase(brain, "messages", "m1", source_id="chat"))
    ok(brain.post("sources/chat/messages", more))


def test_a_new_brain_inherits_nothing_from_an_erased_one_of_its_name(service, brain):
    brain.add({"id": "a", "text": "A note."})
    writer = brain.as_token("writer")
    assert writer.service.delete(brain.path).status_code == 403

    ok(service.delete(brain.path))

    assert service.get(brain.path).status_code == 404
    ok(service.put(brain.path, json={}))
    assert brain.recall("note")["status"] == "no_match"
    assert writer.get("status").status_code == 401
    assert [entry["action"] for entry in ok(service.get(f"/v1/audit?brain={brain.name}"))["items"]] == ["brain.create"]
    erasure = next(e for e in ok(service.get("/v1/audit"))["items"] if e["action"] == "brain.erase")
    assert (erasure["actor"], erasure["brain"]) == ("admin", None)


def test_a_token_with_another_brain_outlives_an_erased_one(service, brain):
    other = service.new_brain()
    token = ok(service.post("/v1/tokens", json={"name": "both", "roles": {brain.name: "reader", other.name: "reader"}}))
    ok(service.delete(brain.path))
    own = ok(service.get("/v1/me", headers={"Authorization": f"Bearer {token['token']}"}))
    assert own["roles"] == {other.name: "reader"}


def test_an_erasure_says_how_much_it_matched_and_its_preview_says_the_same_and_erases_nothing(brain):
    def counts(kind, path, id=None, **more):
        epoch = ok(brain.get("status"))["epoch"]
        previewed = ok(brain.post("erasures/preview", {"kind": kind, "id": id, **more}))
        assert ok(brain.get("status"))["epoch"] == epoch
        erased = brain.service.delete(f"{brain.path}{path}", params=more)
        assert json.loads(erased.headers["Recallq-Erased"]) == previewed
        purged(brain)
        return {name: count for name, count in previewed.items() if count}

    ana, chat = {"user_id": "ana"}, [{"text": "I like tea."}, {"text": "And figs."}, {"text": "And plums."}]
    brain.add({"id": "chat", "messages": chat, "scope": ana}, *({"id": id, "text": "Tea is at four."} for id in "ab"))
    ok(propose(brain, "Ana|likes|tea", "chat", scope=ana))
    ok(propose(brain, "Tea|is at|four", "a", **ALL_USERS))
    ok(brain.service.put(brain.url("tasks", "t"), json={"scope": ana}))
    reader = brain.as_token(scope=ana)

    assert problem(reader.post("erasures/preview", {"kind": "user", "id": "ana"}))[0] == 403
    assert problem(brain.as_token("writer").post("erasures/preview", {"kind": "brain"}))[0] == 403
    assert problem(brain.post("erasures/preview", {"kind": "source", "id": "c"}))[1] == "source_not_found"
    assert problem(brain.post("erasures/preview", {"kind": "user"}))[0] == 422
    assert counts("user", "/users/anna", "anna") == {}
    assert counts("message", "/messages/3", "3", source_id="chat") == {"messages": 1}
    assert counts("source", "/sources/a", "a") == {"sources": 1, "claims": 1}
    assert counts("user", "/users/ana", "ana") == {"sources": 1, "messages": 2, "claims": 1, "tasks": 1, "tokens": 1}
    whole = ok(brain.post("erasures/preview", {"kind": "brain"}))
    assert json.loads(brain.service.delete(brain.path).headers["Recallq-Erased"]) == whole
    assert (whole["sources"], whole["tokens"]) == (1, 1)
