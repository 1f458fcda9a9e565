"""What an identity provider's claims grant."""

import json

import pytest
from pydantic import ValidationError

from recallq_api.oidc.grants import rights_of
from recallq_shared.access.oidc import Grant
from recallq_shared.problems import ProblemError
from recallq_shared.settings import Settings

READER = {"roles": {"notes": "reader"}}
OIDC = {"issuer": "https://login.example", "url": "https://recall.example/", "grants": [{"when": {}, **READER}]}


def rights(claims, *grants):
    try:
        return rights_of({"sub": "1"} | claims, [Grant.model_validate({"when": {}} | READER | g) for g in grants])
    except ProblemError as refusal:
        return refusal.status


@pytest.mark.parametrize(
    ("when", "claims", "matches"),
    [
        ({"groups": "staff"}, {"groups": ["a", "staff"]}, True),
        ({"groups": "staff"}, {"groups": "staff"}, True),
        ({"groups": "staff"}, {"groups": "former staff"}, False),
        ({"groups": "staff"}, {"groups": {"staff": False}}, False),
        ({"groups": "staff", "active": True}, {"groups": ["staff"]}, False),
        ({"realm_access.roles": "staff"}, {"realm_access": {"roles": ["staff"]}}, True),
        ({"realm_access.roles": "staff"}, {"realm_access": "staff"}, False),
        ({"https://acme.example/roles": "staff"}, {"https://acme.example/roles": ["staff"]}, True),
        ({"scope": "recall"}, {"scope": "openid recall"}, True),
        ({"email": "a@b"}, {"email": "a@b", "email_verified": True}, True),
        ({"email": "a@b"}, {"email": "a@b"}, False),
    ],
)
def test_a_grant_needs_each_of_its_claims(when, claims, matches):
    assert (rights(claims, {"when": when}) != 403) == matches


@pytest.mark.parametrize("value", [None, "", " ", 7, ["ana"], "a\x00", "a" * 600])
def test_a_claim_that_is_no_user_id_never_unpins(value):
    assert rights({"employee": value}, {"user_id_claim": "employee"}, {}) == 401


def test_an_address_pins_only_once_it_is_verified():
    by_email = {"user_id_claim": "email"}
    assert rights({"email": "a@b", "email_verified": "false"}, by_email) == 401
    assert rights({"email": "a@b", "email_verified": True}, by_email).scope.user_id == "a@b"


def test_grants_add_up_only_on_the_terms_of_the_first():
    granted = rights(
        {},
        {"roles": {"notes": "writer"}},
        {"roles": {"notes": "reader", "wiki": "reader"}},
        {"roles": {"diaries": "reader"}, "user_id_claim": "sub"},
        {"roles": {"archive": "reader"}, "history": True},
        {"fleet_admin": True},
    )
    assert granted.roles == {"notes": "writer", "wiki": "reader"}
    assert (granted.scope, granted.history, granted.fleet_admin) == (None, False, False)


def configured(monkeypatch, **changes):
    monkeypatch.setenv("RECALLQ_OIDC", json.dumps(OIDC | changes))
    return Settings(database_url="", redis_url="").oidc


def test_the_audience_is_the_address_of_mcp(monkeypatch):
    assert configured(monkeypatch).resource == "https://recall.example/mcp"


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"issuer": "http://login.example"}, "https://"),
        ({"url": "https://recall.example/mcp"}, "no path"),
        ({"grants": [READER]}, "when"),
        ({"grants": [{"when": {}}]}, "roles"),
        ({"grants": [{"when": {}, "user_id": "sub", **READER}]}, "user_id"),
        ({"grants": [{"when": {}, "user_id_claim": "sub", "fleet_admin": True}]}, "cannot pin"),
    ],
)
def test_a_slip_in_the_setting_is_refused(monkeypatch, changes, named):
    with pytest.raises(ValidationError, match=named):
        configured(monkeypatch, **changes)
