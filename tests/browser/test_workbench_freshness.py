"""What the workbench shows is never stale, and it never repeats a query by itself."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import answered, at, button, dialog, go_to, items, labelled, posts_of
from tests.service import ok

SECRET = "The launch code is tangerine."


@pytest.fixture
def reader(brain):
    brain.add({"id": "plan", "text": SECRET})
    # With no other role, the token itself would end with the brain.
    return brain.as_token(roles={brain.name: "reader", "elsewhere": "reader"})


@pytest.fixture
def page(visit, reader):
    """It shows an answer, on a clock that the test can move."""
    opened = visit("about:blank", caller=reader.service)
    opened.clock.install()
    opened.goto(at(reader))
    answered(opened, "What is the launch code?")
    return opened


def assert_cleared(page, reason):
    page.clock.fast_forward(2000)
    expect(page.get_by_text(reason)).to_be_visible()
    assert "tangerine" not in page.content()


def test_a_write_marks_the_context_and_an_erasure_clears_it_with_its_open_evidence(page, brain):
    button(page, "Inspect evidence").click()
    expect(dialog(page)).to_contain_text(SECRET)
    sent = posts_of(page)
    brain.add({"id": "lunch", "text": "Lunch is at noon."})
    page.clock.fast_forward(2000)
    expect(page.get_by_text("Out of date.")).to_be_visible()
    expect(items(page)).to_contain_text(SECRET)

    ok(brain.service.delete(brain.url("sources", "plan")))
    assert_cleared(page, "Something in this brain was erased")
    assert not [url for url in sent if "/recalls" in url]


def test_a_change_of_scope_and_expiry_clear_the_context_and_an_outage_hides_it(page):
    sent = posts_of(page)
    button(page, "Options").click()
    labelled(page, "Project").fill("atlas")
    assert_cleared(page, "The scope, a filter or another setting has changed.")

    button(page, "Ask again").click()
    expect(items(page)).to_contain_text(SECRET)
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 21 * 60)
    assert_cleared(page, "It has expired")

    button(page, "Ask again").click()
    expect(items(page)).to_contain_text(SECRET)
    page.context.set_offline(True)
    page.clock.fast_forward(6000)
    assert_cleared(page, "Hidden until the service answers")
    page.context.set_offline(False)
    expect(items(page)).to_contain_text(SECRET)
    assert len(sent) == 2


def test_one_dropped_check_changes_nothing(page, reader):
    page.route(f"**{reader.path}", lambda route: route.abort(), times=1)
    with page.expect_event("requestfailed"):
        page.clock.fast_forward(2000)
    with page.expect_response(f"**{reader.path}"):
        assert SECRET in page.content()
    expect(items(page)).to_contain_text(SECRET)


def test_an_answer_that_was_left_does_not_come_back_after_an_erasure(page, brain):
    go_to(page, "Claims")
    ok(brain.service.delete(brain.url("sources", "plan")))
    page.go_back()
    assert_cleared(page, "Something in this brain was erased")


def test_a_rebuilt_graph_and_a_lost_brain_each_clear_the_context(page, brain):
    with page.expect_response("**/graphs?*"):
        page.clock.fast_forward(2000)
    brain.service.result(brain.post("graphs/rebuilds?wait=30", {}))
    assert_cleared(page, "The graph that it came from has been rebuilt")

    button(page, "Ask again").click()
    expect(items(page)).to_contain_text(SECRET)
    ok(brain.service.delete(brain.path))
    assert_cleared(page, "This brain is gone")


def test_revoking_the_token_leaves_only_the_sign_in_form(page, brain, reader):
    ok(brain.service.delete(f"/v1/tokens/{reader.token_id}"))
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    assert "tangerine" not in page.content()
