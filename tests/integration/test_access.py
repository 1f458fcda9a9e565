"""Tokens, roles, pins, required scopes, tasks and operations."""

import time
from datetime import UTC, datetime, timedelta

import httpx

from tests.service import cited, ok, problem
from tests.stack import wait_for

U1, U2 = {"user_id": "u1"}, {"user_id": "u2"}


def note(id, **labels):
    return {"id": id, "text": f"The locker of {id} is by the stairs.", **labels}


def test_without_a_token_only_health_answers(stack, brain):
    assert [httpx.get(stack.url + path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert problem(httpx.get(stack.url + brain.path))[:2] == (401, "unauthorized")


def test_a_role_allows_no_more_and_another_brain_does_not_exist(service, brain):
    reader, other = brain.as_token("reader"), service.new_brain()
    assert problem(reader.post("sources", {"sources": [note("a")]}))[:2] == (403, "forbidden")
    assert reader.service.get(other.path).json() == reader.service.get("/v1/brains/absent").json()
    assert reader.service.put("/v1/brains/absent", json={}).status_code == 404
    assert [listed["name"] for listed in ok(reader.service.get("/v1/brains"))["items"]] == [brain.name]


def test_a_job_is_seen_by_its_submitter_and_by_an_admin(brain):
    writer = brain.as_token("writer")
    for job in (ok(writer.submit("lockers")), ok(writer.post("sources", {"sources": [note("a")]}))):
        viewers = [writer, brain.as_token("admin"), brain.as_token("writer"), brain.as_token("admin", scope=U1)]
        assert [viewer.service.get(f"/v1/jobs/{job['id']}").status_code for viewer in viewers] == [200, 200, 404, 404]


def test_a_token_stops_when_revoked_or_expired_and_the_log_says_who_did_what(service, brain):
    revoked = brain.as_token()
    assert service.delete(f"/v1/tokens/{revoked.token_id}").status_code == 204
    assert revoked.get("status").status_code == 401
    brief = brain.as_token(expires_at=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())
    wait_for(lambda: brief.get("status").status_code == 401, interval=0.3)
    log = ok(service.get("/v1/audit", params={"brain": brain.name}))["items"]
    assert [entry["action"] for entry in log] == ["token.create", "token.revoke", "token.create", "brain.create"]


def test_a_brains_admin_grants_nothing_beyond_that_brain(brain):
    admin = brain.as_token("admin")
    for wider in ({"roles": {"elsewhere": "reader"}}, {"fleet_admin": True}):
        assert admin.service.post("/v1/tokens", json={"name": "n", **wider}).status_code == 403
    granted = admin.as_token("reader")
    assert {token["id"] for token in ok(admin.service.get("/v1/tokens"))["items"]} == {admin.token_id, granted.token_id}
    assert admin.service.delete("/v1/tokens/admin").status_code == 404


def test_a_pinned_token_reads_its_own_and_the_shared_and_changes_only_its_own(brain):
    brain.add(note("shared"), note("theirs", scope=U2))
    pinned = brain.as_token("writer", scope=U1)
    pinned.add(note("mine"))
    assert ok(brain.get("sources/mine"))["scope"]["user_id"] == "u1"
    assert set(cited(pinned.recall("locker", all_projects=True))) == {"mine", "shared"}
    assert problem(pinned.submit("locker", scope=U2)) == (403, "scope_conflict", "scope.user_id")
    assert pinned.submit("locker", explain=True).status_code == 403
    assert [pinned.post("sources", {"sources": [note(id)]}).status_code for id in ("theirs", "shared")] == [409, 409]
    assert [pinned.post(f"sources/{id}/retire", {}).status_code for id in ("theirs", "shared", "mine")] == [
        404,
        403,
        204,
    ]


def test_a_brain_can_require_a_dimension_unless_a_call_is_for_all(service):
    brain = service.new_brain(require_scope=["user_id"])
    assert problem(brain.post("sources", {"sources": [note("a")]})) == (
        422,
        "scope_required",
        "sources[0].scope.user_id",
    )
    brain.add(note("faq", for_all=["user_id"]), note("one", scope=U1), note("two", scope=U2))
    assert problem(brain.submit("locker")) == (422, "scope_required", "scope.user_id")
    assert set(cited(brain.recall("locker", scope=U1))) == {"faq", "one"}
    assert len(cited(brain.recall("locker", for_all=["user_id"]))) == 3
    assert problem(service.put(brain.path, json={"require_scope": []})) == (409, "brain_exists", "require_scope")


def test_lists_match_if_they_overlap_or_either_is_empty(brain):
    brain.add(note("ab", scope={"areas": ["a", "b"]}), note("c", scope={"areas": ["c"]}), note("none"))
    assert set(cited(brain.recall("locker", scope={"areas": ["b", "z"]}))) == {"ab", "none"}


def test_trusted_only_keeps_what_trusted_tokens_wrote_message_by_message(brain):
    brain.as_token("writer", trusted=True).append("chat", {"id": "vetted", "text": "The locker is blue."})
    brain.append("chat", {"id": "hearsay", "text": "The locker is pink."})
    assert cited(brain.recall("locker", trusted_only=True)) == ["vetted"]


def test_an_operation_keeps_its_scope_and_its_actor(service, brain):
    brain.add(note("one", scope={"project": "p1"}), note("two", scope={"project": "p2"}))
    ok(service.put(brain.url("tasks", "t"), json={"scope": {"project": "p1"}}))
    operation = ok(brain.post("operations", {"task": "t"}))["id"]
    ok(service.put(brain.url("tasks", "t"), json={"scope": {"project": "p2"}}))
    assert cited(brain.recall("locker", operation=operation)) == ["one"]
    assert brain.submit("locker", operation=operation, scope={"project": "p2"}).status_code == 403
    assert brain.as_token().submit("locker", operation=operation).status_code == 403


def test_a_rate_limit_refuses_the_excess_but_not_polls(brain):
    limited = brain.as_token(requests_per_minute=2)
    job, _, refused = (limited.submit("locker") for _ in range(3))
    assert (problem(refused)[:2], int(refused.headers["Retry-After"]) > 0) == ((429, "rate_limited"), True)
    assert limited.service.ended(ok(job))["status"] == "succeeded"


def test_a_sign_in_link_works_once_and_its_cookie_only_with_the_header(stack, brain):
    reader = brain.as_token()
    secret, own_page = {"secret": ok(reader.service.post("/v1/sessions/links"))["code"]}, {"X-Recallq-Session": "1"}
    with httpx.Client(base_url=stack.url) as browser:
        assert [browser.post("/v1/sessions", json=secret, headers=own_page).status_code for _ in range(2)] == [201, 401]
        assert [browser.get(brain.path, headers=headers).status_code for headers in (own_page, {})] == [200, 401]
        ok(brain.service.delete(f"/v1/tokens/{reader.token_id}"))
        assert browser.get(brain.path, headers=own_page).status_code == 401


def test_a_token_that_is_revoked_while_its_body_comes_in_is_refused(brain):
    writer = brain.as_token("writer")

    def slowly():
        yield b'{"sources": '
        time.sleep(1)
        ok(brain.service.delete(f"/v1/tokens/{writer.token_id}"))
        yield b'[{"text": "late"}]}'

    assert writer.service.post(f"{brain.path}/sources", content=slowly()).status_code == 401


def test_a_reader_cannot_send_a_large_body(brain):
    assert problem(brain.as_token().submit("locker", channels=[0] * 2**20))[:2] == (413, "request_too_large")
