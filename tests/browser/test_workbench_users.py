"""The workbench's view of one user at a time."""

import json

from playwright.sync_api import expect

from tests.browser.workbench import MARKUP, assert_markup_is_text, at, button, dialog, propose, rows
from tests.service import ok


def test_a_user_is_seen_corrected_exported_and_erased_apart_from_what_is_shared(visit, brain):
    brain.add({"id": "help", "text": "Returns are free."})
    propose(brain, "the cloud", "help")
    brain.append("chat", {"text": "Marlin runs in Dublin."}, scope={"user_id": MARKUP})
    claim = propose(brain, "Dublin", "chat")
    page = visit(at(brain, "users"))
    rows(page, "Users").get_by_role("link").click()
    expect(page.get_by_text("1 conversation, 1 message and 1 claim")).to_be_visible()
    assert_markup_is_text(page.get_by_role("main"))
    expect(rows(page, "Sources")).to_have_count(1)
    expect(rows(page, "Claims")).to_have_count(1)

    button(page, "Correct").click()
    dialog(page).get_by_role("textbox").first.fill("Cork")
    page.keyboard.press("Enter")
    expect(rows(page, "Claims")).to_contain_text("Cork")
    [support] = ok(brain.get(f"claims/{claim['id']}"))["supports"]
    assert support["excerpt"] == "Marlin runs in Cork"
    button(page, "Mark as standing").click()
    expect(button(page, "Unmark as standing")).to_be_visible()
    assert ok(brain.get(f"claims/{claim['id']}"))["standing"]

    with page.expect_download() as saved:
        button(page, "Export").click()
    kinds = [json.loads(line)["type"] for line in saved.value.path().read_text().splitlines()]
    assert kinds == ["user", "source", "source", "claim", "claim", "claim", "end"]

    button(page, "Erase this user…").click()
    dialog(page).get_by_role("textbox").fill(MARKUP)
    button(dialog(page), "Erase").click()
    expect(page.get_by_text("No users yet")).to_be_visible()
    assert [source["id"] for source in ok(brain.get("sources"))["items"]] == ["help"]


def test_a_line_of_a_profile_is_pinned_hidden_and_shown_again(visit, brain):
    said = [f"I live in Ghent with my two sons, and I work as a vet. {MARKUP}", "What time is it?"]
    brain.append("chat", *({"role": "user", "text": text} for text in said), scope={"user_id": "ana"})
    page = visit(at(brain, "users"))
    rows(page, "Users").get_by_role("link").click()
    line = rows(page, "Profile")
    expect(line).to_have_count(1)
    assert_markup_is_text(line)
    for action, state in (("Pin", "pinned"), ("Hide", "hidden")):
        button(line, action).click()
        page.mouse.move(0, 0)
        expect(line).to_contain_text(state)
    assert brain.recall(profile=True, scope={"user_id": "ana"})["status"] == "no_match"
    button(line, "Show again").click()
    page.mouse.move(0, 0)
    expect(button(line, "Pin")).to_be_visible()
