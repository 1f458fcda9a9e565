"""Callers with the tokens of a real OpenID Connect provider."""

import secrets
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import httpx
import httpx2
import jwt
import mcp
import pytest
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from recallq_api.oidc.provider import PAUSE_SECONDS
from tests.identity import CALLBACK, new_key, trusted_identity
from tests.memory import erase
from tests.service import Brain, Service, cited, ok, problem
from tests.stack import wait_for

NOTES, WIKI = (f"{name}-{secrets.token_hex(4)}" for name in ("notes", "wiki"))
PINNED = {"user_id_claim": "employee"}
GRANTS = [
    {"when": {"groups": "owners"}, "roles": {NOTES: "admin"}},
    {"when": {"groups": "staff"}, "roles": {NOTES: "writer"}, **PINNED},
    {"when": {"groups": "authors"}, "roles": {WIKI: "writer"}, **PINNED},
    {"when": {"groups": "auditors"}, "roles": {NOTES: "reader"}, "history": True},
    {"when": {"groups": "guests"}, "roles": {NOTES: "reader"}, "requests_per_minute": 3},
]
OWN_PAGE = {"X-Recallq-Session": "1"}


@pytest.fixture(scope="module")
def identity(stack, service):
    for name in (NOTES, WIKI):
        ok(service.put(f"/v1/brains/{name}", json={}))
    with trusted_identity(stack, GRANTS) as running:
        yield running


@pytest.fixture
def notes(service, identity):
    return Brain(service, NOTES)


def person(*groups, **claims):
    name = secrets.token_hex(6)
    return {"sub": f"sub-{name}", "employee": name, "preferred_username": f"{name}@acme", "groups": groups} | claims


def using(identity, token):
    return Brain(Service(identity.url, token), NOTES)


def signed_in(identity, claims):
    return using(identity, identity.tokens(claims)["access_token"])


def me(brain):
    return brain.service.get("/v1/me")


def a_second_later():
    """Tokens say only in which second they were issued."""
    time.sleep(1.01 - time.time() % 1)


def resigned(token, key, **changes):
    claims = jwt.decode(token, options={"verify_signature": False}) | changes
    kept = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(kept, jwt.PyJWK(key).key, "RS256", {"kid": key["kid"]})


def with_header(token, header):
    return f"{jwt.utils.base64url_encode(header.encode()).decode()}.{token.partition('.')[2]}"


def test_claims_give_roles_and_a_pin(identity, notes):
    ana, ben = person("staff"), person("staff")
    for claims in (ana, ben):
        signed_in(identity, claims).add({"id": claims["sub"], "text": "My locker is by the lift."})
    hers = signed_in(identity, ana)
    assert cited(hers.recall("locker")) == [ana["sub"]]
    assert problem(hers.submit("locker", scope={"user_id": ben["employee"]}))[:2] == (403, "scope_conflict")
    assert hers.service.get(f"/v1/brains/{WIKI}").status_code == 404
    token = ok(me(hers))
    assert (token["name"], token["roles"]) == (ana["preferred_username"], {NOTES: "writer"})
    assert ok(using(identity, notes.as_token().service.headers["Authorization"][7:]).get("status"))


def test_nobody_gets_a_role_by_default_and_a_missing_pin_refuses_the_token(identity):
    assert problem(me(signed_in(identity, person("others"))))[:2] == (403, "forbidden")
    refusal = me(signed_in(identity, person("staff", "auditors", employee=None)))
    assert (refusal.status_code, "`employee`" in refusal.text) == (401, True)


def test_only_an_access_token_of_this_provider_for_this_service_is_taken(identity, service):
    tokens, [key] = identity.tokens(person("staff")), identity.keys
    good = tokens["access_token"]
    claims = jwt.decode(good, options={"verify_signature": False})
    bad = {
        "for another service": identity.tokens(person("staff"), "https://other.example")["access_token"],
        "an ID token": tokens["id_token"],
        "of another issuer": resigned(good, key, iss="https://other.example"),
        "with no expiry": resigned(good, key, exp=None),
        "not yet valid": resigned(good, key, nbf=claims["exp"]),
        "of nobody": resigned(good, key, sub=""),
        "of another key": resigned(good, new_key() | {"kid": key["kid"]}),
        "unsigned": jwt.encode(claims, None, "none", {"kid": key["kid"]}),
        "with a shared secret": jwt.encode(claims, key["n"], "HS256", {"kid": key["kid"]}),
        "cut short": "eyJ.a.b",
        "nested too deeply": with_header(good, '{"a":' + "[" * 5000 + "]" * 5000 + "}"),
        "with half a character": with_header(good, '{"alg":"RS256","crit":["\\ud800"]}'),
    }
    assert {why: me(using(identity, token)).status_code for why, token in bad.items()} == dict.fromkeys(bad, 401)
    assert ok(me(using(identity, resigned(good, key))))
    assert Service(str(service.base_url), good).get("/v1/me").status_code == 401


def test_a_token_ends_when_it_expires_although_its_holder_has_a_longer_one(identity):
    ana = person("staff")
    lasting, brief = signed_in(identity, ana), signed_in(identity, ana | {"seconds": 3})
    assert ok(me(brief))["id"] == ok(me(lasting))["id"]
    wait_for(lambda: "expired" in me(brief).text, "the expiry", timeout=10, interval=0.3)
    assert ok(me(lasting))


def test_jobs_continuations_and_idempotency_keys_outlast_a_token_and_are_nobody_elses(identity):
    ana = person("staff")
    first, second, other = (signed_in(identity, claims) for claims in (ana, ana, ana | {"sub": "another"}))
    with ThreadPoolExecutor(4) as pool:
        assert len({ok(reply)["id"] for reply in pool.map(me, [first, second] * 2)}) == 1
    body, key = {"sources": [{"text": "The kiln is run by Ines Okafor."}]}, {"Idempotency-Key": "once"}
    write = first.service.ended(ok(first.post("sources", body, headers=key)))
    assert ok(second.post("sources", body, headers=key))["id"] == write["id"]
    recall = first.service.ended(ok(first.submit("kiln", iterative={})))
    for job in (write, recall):
        assert [b.service.get(f"/v1/jobs/{job['id']}").status_code for b in (second, other)] == [200, 404]
    followup = {"continuation": recall["result"]["iterative"]["continuation"], "followups": ["Ines Okafor"]}
    assert problem(other.post("followups", followup))[:2] == (403, "continuation_foreign")
    assert second.service.result(second.post("followups?wait=30", followup))


def test_a_new_token_does_not_renew_the_rate(identity):
    guest = person("guests")
    assert [me(signed_in(identity, guest)).status_code for _ in range(4)] == [200, 200, 200, 429]


def test_old_versions_need_a_grant_of_history(identity):
    assert problem(signed_in(identity, person("staff")).submit("a", mode="history"))[1] == "history_forbidden"
    assert signed_in(identity, person("auditors")).recall("a", mode="history")


def test_an_admin_is_audited_by_name_and_can_make_nothing_that_outlasts_the_sign_in(identity, service):
    owner = person("owners")
    admin = signed_in(identity, owner)
    made = ok(admin.service.post("/v1/tokens", json={"name": "mine", "roles": {NOTES: "admin"}}))
    assert 0 < datetime.fromisoformat(made["expires_at"]).timestamp() - time.time() <= 600
    assert admin.service.post("/v1/sessions/links").status_code == 403
    entries = ok(service.get("/v1/audit", params={"brain": NOTES, "limit": 2}))["items"]
    assert [(entry["actor_name"], entry["details"]["token"]) for entry in entries] == [
        (owner["preferred_username"], token) for token in (made["id"], ok(me(admin))["id"])
    ]


def test_revoking_ends_every_token_that_was_issued_before_and_a_new_sign_in_revives_none(identity, service):
    ana = person("staff")
    used, unused = signed_in(identity, ana), signed_in(identity, ana)
    ok(service.delete(f"/v1/tokens/{ok(me(used))['id']}"))
    assert me(used).status_code == me(unused).status_code == 401
    a_second_later()
    assert ok(me(signed_in(identity, ana)))
    assert me(used).status_code == me(unused).status_code == 401


def test_erasing_a_user_leaves_no_name_and_their_tokens_write_no_more(identity, notes, service):
    ana = person("staff")
    used, unused = signed_in(identity, ana), signed_in(identity, ana)
    used.add({"text": "My desk is by the window."})
    ok(erase(notes, "users", ana["employee"]))
    assert me(used).status_code == me(unused).status_code == 401
    for listing in ("tokens", "audit"):
        assert ana["employee"] not in service.get(f"/v1/{listing}?limit=1000").text
    a_second_later()
    assert cited(signed_in(identity, ana).recall("desk window")) == []


def test_erasing_a_user_from_one_brain_leaves_their_other_roles(identity, notes):
    ana = person("staff", "authors")
    used, unused = signed_in(identity, ana), signed_in(identity, ana)
    used.add({"text": "My desk is by the door."})
    ok(erase(notes, "users", ana["employee"]))
    assert ok(me(used))["roles"] == ok(me(unused))["roles"] == {WIKI: "writer"}
    a_second_later()
    assert ok(me(signed_in(identity, ana)))["roles"] == {NOTES: "writer", WIKI: "writer"}


def test_a_pages_code_is_good_once_and_only_with_the_verifier_that_asked_for_it(identity):
    with httpx.Client(base_url=identity.url, headers=OWN_PAGE, verify=False) as page:
        begun, other = (ok(page.post("/v1/sessions/provider/requests")) for _ in range(2))

        def finish(url, verifier):
            code = identity.authorize(url, person("staff"))["code"]
            return [page.post("/v1/sessions/provider", json={"code": code, "verifier": verifier}) for _ in range(2)]

        assert finish(begun["url"], other["verifier"])[0].status_code == 401
        assert "another sign-in" in finish(begun["url"].replace("nonce=", "nonce=x"), begun["verifier"])[0].text
        assert page.get("/v1/me").status_code == 401
        assert [reply.status_code for reply in finish(begun["url"], begun["verifier"])] == [201, 401]
        assert ok(page.get("/v1/me"))["roles"] == {NOTES: "writer"}


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_an_mcp_host_that_knows_only_the_address_finds_the_provider_and_signs_in(identity, notes, anyio_backend):
    ana, url, answer = person("staff"), f"{identity.url}/mcp?brain={NOTES}", {}

    async def open_browser(address):
        answer.update(identity.authorize(address, ana))

    async def called_back():
        return AuthorizationCodeResult(**answer)

    described = OAuthClientMetadata(
        redirect_uris=[CALLBACK], token_endpoint_auth_method="none", grant_types=["authorization_code"]
    )
    auth = OAuthClientProvider(url, described, Storage(), open_browser, called_back)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=60) as http,
        mcp.Client(streamable_http_client(url, http_client=http)) as host,
    ):
        assert not (await host.call_tool("remember", {"id": ana["sub"], "text": "I cycle to work."})).is_error
    assert ok(notes.get(f"sources/{ana['sub']}"))["scope"]["user_id"] == ana["employee"]


def test_without_a_provider_nothing_is_offered(service):
    assert service.get("/.well-known/oauth-protected-resource/mcp").status_code == 404
    assert service.get("/v1/sessions/provider", headers=OWN_PAGE).status_code == 404


def test_a_new_key_is_taken_up_and_a_withdrawn_one_is_dropped(identity):
    old = signed_in(identity, person("staff"))
    identity.process.stop()
    identity.keys = [new_key()]
    identity.start()
    assert ok(me(signed_in(identity, person("staff"))))
    assert "does not publish the key" in me(old).text


def test_many_unknown_keys_cause_few_fetches(identity):
    token, key = identity.tokens(person("staff"))["access_token"], jwt.PyJWK(new_key()).key
    claims = jwt.decode(token, options={"verify_signature": False})
    unknown = [using(identity, jwt.encode(claims, key, "RS256", {"kid": str(number)})) for number in range(40)]
    before, started = identity.key_fetches(), time.monotonic()
    with ThreadPoolExecutor(20) as pool:
        assert {reply.status_code for reply in pool.map(me, unknown)} == {401}
    assert identity.key_fetches() - before <= 1 + (time.monotonic() - started) / PAUSE_SECONDS


def test_a_provider_that_hangs_holds_up_only_tokens_with_unknown_keys(identity, stack):
    token = identity.tokens(person("staff"))["access_token"]
    unknown = using(identity, resigned(token, new_key()))
    identity.process.send_signal(signal.SIGSTOP)
    try:
        # More than the API has threads or connections.
        with ThreadPoolExecutor(50) as pool:
            waiting = [pool.submit(me, unknown) for _ in range(50)]
            assert ok(me(using(identity, token)))
            assert ok(me(using(identity, stack.token)))
            assert not any(call.done() for call in waiting)
        assert {problem(call.result())[:2] for call in waiting} == {(503, "provider_unavailable")}
        assert ok(me(using(identity, resigned(token, identity.keys[0], jti="not seen before"))))
    finally:
        identity.process.send_signal(signal.SIGCONT)
