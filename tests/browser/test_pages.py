"""What the workbench and the dashboard share: their headers, and signing in and out."""

import httpx
import pytest
from playwright.sync_api import expect

from recallq.cli import main
from tests.service import ok


def test_the_page_and_its_files_come_with_a_strict_policy(service):
    for path in ("/", "/static/common/dom.js"):
        policy = service.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    script = service.get("/static/common/dom.js")
    assert service.get("/static/common/dom.js", headers={"If-None-Match": script.headers["etag"]}).status_code == 304


def test_only_the_pages_own_files_are_served(service):
    for path in ("/static/", "/static/missing.js", "/static/%2e%2e/app.py", "/static/a%00", f"/static/{'a' * 300}"):
        assert service.get(path).status_code == 404, path


def test_a_link_signs_in_once_and_leaves_the_address(visit, service):
    link = f"/#signin={ok(service.post('/v1/sessions/links'))['code']}"
    page = visit(link, caller=None)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert "signin" not in page.url
    assert page.evaluate("document.cookie") == ""
    [cookie] = page.context.cookies()
    with httpx.Client(base_url=service.base_url, cookies={cookie["name"]: cookie["value"]}) as without_the_header:
        assert without_the_header.get("/v1/me").status_code == 401

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("That link has been used")).to_be_visible()


def test_an_outage_at_sign_in_is_waited_out_and_a_command_prints_a_new_link(visit, stack, monkeypatch, capsys):
    monkeypatch.setenv("RECALLQ_URL", stack.url)
    monkeypatch.setenv("RECALLQ_TOKEN", stack.token)
    with pytest.raises(SystemExit):
        main(["link"])
    outage = {"status": 503, "code": "database_unavailable", "detail": "PostgreSQL is unavailable."}
    page = visit("about:blank", caller=None)
    for load in (lambda: page.goto(capsys.readouterr().out.strip()), page.reload):
        page.route("**/v1/**", lambda route: route.fulfill(status=503, json=outage))
        load()
        expect(page.get_by_role("alert")).to_contain_text("PostgreSQL is unavailable. This page tries again")
        page.unroute("**/v1/**")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_token_signs_in_by_keyboard_after_a_wrong_one_is_refused(visit, stack):
    page = visit(caller=None)
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.insert_text("not-a-token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown, expired or revoked")
    page.keyboard.insert_text(stack.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
