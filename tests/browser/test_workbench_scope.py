"""In the workbench too, a forgotten user shows less and never more, and a note loses nothing."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import answered, at, button, dialog, go_to, items, labelled, propose, rows
from tests.service import Service, ok

LEFT_OUT = "Users’ own items were left out."


@pytest.fixture
def lockers(brain):
    brain.add(
        {"id": "help", "text": "Lockers are in the hall."},
        {"id": "anas", "title": "Ana’s locker", "text": "My locker is 4417.", "scope": {"user_id": "ana"}},
    )
    return brain


def write_note(page, text, id):
    button(page, "Write a note").click()
    labelled(dialog(page), "Text").fill(text)
    labelled(dialog(page), "ID").fill(id)
    button(dialog(page), "Add").click()


def test_a_recall_and_a_drawing_say_that_users_were_left_out_and_then_show_whose_each_item_is(visit, lockers):
    page = visit(at(lockers))
    answered(page, "locker")
    expect(page.get_by_text(LEFT_OUT)).to_be_visible()
    expect(items(page)).to_have_count(1)
    button(page, "Ask for every user").click()
    expect(items(page).filter(has_text="4417")).to_contain_text("User: ana")
    expect(items(page).filter(has_text="hall")).to_contain_text("Shared: no user")
    expect(page.get_by_text(LEFT_OUT)).to_have_count(0)

    go_to(page, "Graph")
    button(page, "Draw for every user").click()
    page.locator(".drawing").get_by_role("button", name="Ana’s locker").last.click()
    expect(page.get_by_label("Selected vertex")).to_contain_text("User: ana")
    expect(page.get_by_text(LEFT_OUT)).to_have_count(0)


def test_once_a_brain_has_users_a_new_note_needs_one_or_is_for_all(visit, lockers):
    page = visit(at(lockers, "sources"))
    write_note(page, "The hall shuts at six.", "hours")
    expect(dialog(page)).to_contain_text("Name the user, or tick “For every user”.")
    labelled(dialog(page), "For every user").check()
    button(dialog(page), "Add").click()
    expect(rows(page, "Sources")).to_have_count(3)
    write_note(page, "My locker is 9902.", "anas")
    expect(page.get_by_text("as version 2")).to_be_visible()
    anas = ok(lockers.get("sources/anas"))
    assert (anas["scope"]["user_id"], anas["title"], anas["occurred_at"]) == ("ana", "Ana’s locker", None)


def test_a_note_replaces_no_conversation_and_holds_a_secret_only_on_the_persons_word(visit, brain):
    brain.add({"id": "chat", "messages": [{"text": "Hello."}]})
    page = visit(at(brain, "sources"))
    write_note(page, "A note.", "chat")
    expect(dialog(page)).to_contain_text("This ID is a conversation's.")
    button(dialog(page), "Cancel").click()
    write_note(page, "Deploy with ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5", "deploy")
    expect(dialog(page)).to_contain_text("Store a secret?")
    assert [source["id"] for source in ok(brain.get("sources"))["items"]] == ["chat"]
    button(dialog(page), "Add it anyway").click()
    expect(rows(page, "Sources")).to_have_count(2)


def test_old_versions_are_offered_only_to_a_token_that_was_given_them(visit, brain):
    for text in ("Marlin runs in Oslo.", "Marlin runs in Porto."):
        brain.add({"id": "marlin", "text": text})
    claim = propose(brain, "Oslo", "marlin")
    ok(brain.post(f"claims/{claim['id']}/revise", {"revision": 1, "value": "Porto"}))
    page = visit(at(brain, "tokens"))
    button(page, "New token").click()
    labelled(dialog(page), "Name").fill(brain.name)
    dialog(page).get_by_label("Let it read old versions").check()
    button(dialog(page), "Create").click()
    issued = Service(str(brain.service.base_url), dialog(page).locator("pre").inner_text())

    for caller, versions in [(issued, 2), (brain.as_token("reader").service, 1)]:
        page = visit(at(brain, "sources"), caller=caller)
        rows(page, "Sources").get_by_text("marlin").first.click()
        expect(labelled(dialog(page), "Version").locator("option")).to_have_count(versions)
    button(dialog(page), "Close").click()
    go_to(page, "Claims")
    page.get_by_text("Porto").first.click()
    expect(dialog(page)).to_contain_text("your token may not read old versions")


def test_the_lists_of_a_brain_that_requires_a_scope_show_all_of_it(visit, service):
    brain = service.new_brain(require_scope=["user_id", "project"])
    brain.add({"id": "anas", "text": "Marlin runs in Oslo.", "scope": {"user_id": "ana", "project": "atlas"}})
    propose(brain, "Oslo", "anas")
    page = visit(at(brain, "claims"))
    page.get_by_text("Oslo").first.click()
    expect(dialog(page)).to_contain_text("Revisions")
    button(dialog(page), "Close").click()
    go_to(page, "Users")
    page.get_by_role("link", name="ana", exact=True).click()
    rows(page, "Sources").get_by_text("anas").first.click()
    expect(dialog(page)).to_contain_text("Marlin runs in Oslo.")
