"""Signing a page in through a real OpenID Connect provider."""

import json

import pytest
from playwright.sync_api import expect

from tests.identity import trusted_identity


@pytest.fixture(scope="module")
def identity(stack):
    with trusted_identity(stack, [{"when": {"groups": "platform"}, "fleet_admin": True}]) as running:
        yield running


def sign_in(page, **claims):
    page.get_by_role("button", name="Sign in with 127.0.0.1").click()
    page.get_by_label("Claims").fill(json.dumps(claims))
    page.get_by_role("button", name="Continue").click()


def test_a_person_comes_back_to_where_they_were_and_is_signed_in_to_both_pages(visit, identity):
    page = visit("/admin#/workers", caller=None, url=identity.url)
    sign_in(page, sub="1", preferred_username="ana", groups=["platform"])
    expect(page.get_by_role("heading", name="Workers")).to_be_visible()
    assert page.url == f"{identity.url}/admin#/workers"
    page.get_by_role("link", name="Workbench").click()
    page.wait_for_url(lambda url: "/admin" not in url)
    expect(page.get_by_title("Signed in as ana")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_person_with_no_grant_or_with_another_tabs_answer_is_told_why(visit, identity):
    page = visit("/?code=a&state=b", caller=None, url=identity.url)
    expect(page.get_by_role("alert")).to_contain_text("did not begin in this tab")
    sign_in(page, sub="2", groups=["others"])
    expect(page.get_by_role("alert")).to_contain_text("no grant")
    assert page.url == f"{identity.url}/"
