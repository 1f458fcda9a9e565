"""Looking after a brain in the workbench, as far as one's role allows."""

import re
import secrets

from playwright.sync_api import expect

from tests.browser.workbench import (
    MARKUP,
    answered,
    assert_markup_is_text,
    at,
    button,
    confirm_erasure,
    dialog,
    go_to,
    items,
    labelled,
    propose,
    rows,
)
from tests.service import Service, ok

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
CHANGES = re.compile(
    "^(New |Erase|Retire|Choose files|Write a note|Accept|Reject|Revise|Withdraw|Supersede|Propose|Operational|"
    "Rebuild|Verify|Prune|Change|Delete)"
)


def publish(brain, revision):
    symbol = {"name": "charge_card", "kind": "function", "lines": [2, 3]}
    file = {"path": "pay.py", "text": f"# {revision}\ndef charge_card():\n    return '{MARKUP}'\n", "symbols": [symbol]}
    brain.service.result(brain.post("repositories/shop/snapshots?wait=30", {"revision": revision, "files": [file]}))


def conflicting_claims(brain):
    brain.add({"id": "old", "text": "Marlin runs in Dublin."}, {"id": "new", "text": "Marlin runs in Frankfurt."})
    return propose(brain, MARKUP, "old"), propose(brain, "Frankfurt", "new")


def test_a_brain_is_made_filled_by_dropping_files_and_erased(visit, service):
    name = f"made-{secrets.token_hex(4)}"
    page = visit("/#/recall?brain=not-there")
    button(page, "Create a brain").click()
    labelled(page, "Name").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No sources yet")).to_be_visible()

    page.evaluate(
        DROP, {'the "plan".md': "# Plan\n\nShip on Friday.", "empty.txt": "", f"{'n' * 600}.txt": "Too long."}
    )
    expect(page.get_by_text("1 file indexed, 1 not, 1 held back")).to_be_visible()
    expect(page.get_by_role("list", name="Uploads")).to_contain_text("the limit is 512")
    expect(rows(page, "Sources")).to_contain_text('the "plan".md')
    with page.expect_file_chooser() as chooser:
        button(page, "Choose files").click()
    chooser.value.set_files({"name": "menu.txt", "mimeType": "text/plain", "buffer": b"Soup on Monday."})
    expect(rows(page, "Sources")).to_have_count(2)

    go_to(page, "Settings")
    button(page, "Erase the brain…").click()
    button(dialog(page), "Erase").click()
    assert service.get(f"/v1/brains/{name}").is_success
    dialog(page).get_by_role("textbox").fill(name)
    with page.expect_event("load"):
        button(dialog(page), "Erase").click()
    expect(page.get_by_role("heading", name=f"The brain “{name}” was erased")).to_be_visible()
    assert service.get(f"/v1/brains/{name}").status_code == 404


def test_sources_are_paged_and_searched_and_their_versions_read_and_erased(visit, brain):
    brain.add(*({"id": f"note-{number:02}", "text": "The same."} for number in range(51)))
    brain.add({"id": "z/1?#%", "title": MARKUP, "text": "The first wording."})
    page = visit(at(brain, "sources"), caller=brain.as_token("writer", history=True).service)
    expect(rows(page, "Sources")).to_have_count(50)
    button(page, "Next").click()
    expect(rows(page, "Sources")).to_have_count(2)
    assert_markup_is_text(page)
    labelled(page, "Title or ID").fill("z/")
    expect(rows(page, "Sources")).to_have_count(1)

    button(page, "Write a note").click()
    labelled(dialog(page), "Text").fill("The second wording.")
    labelled(dialog(page), "ID").fill("z/1?#%")
    button(dialog(page), "Add").click()
    expect(page.get_by_text("as version 2")).to_be_visible()
    button(page, MARKUP).click()
    expect(dialog(page)).to_contain_text("The second wording.")
    labelled(page, "Version").select_option("1")
    expect(dialog(page)).to_contain_text("The first wording.")

    button(dialog(page), "Erase").click()
    button(dialog(page), "Cancel").click()
    assert brain.service.get(brain.url("sources", "z/1?#%")).is_success
    button(dialog(page), "Erase").click()
    confirm_erasure(page)
    expect(page.get_by_text("No source matches")).to_be_visible()
    assert "wording" not in page.content()
    assert brain.service.get(brain.url("sources", "z/1?#%")).status_code == 404


def test_messages_are_erased_and_edited_and_a_source_retired(visit, brain):
    brain.append("chat", {"text": "My PIN is 4711."}, {"text": "Good morning."})
    page = visit(at(brain, "sources"))
    button(page, "chat").click()
    button(page, "Erase this message").first.click()
    confirm_erasure(page)
    expect(page.get_by_text("4711")).to_have_count(0)
    button(page, "Edit this message").click()
    labelled(dialog(page), "Text").fill("Good\nevening.")
    button(dialog(page), "Save").click()
    expect(page.locator("article.message")).to_contain_text("evening.")
    assert ok(brain.get("sources/chat"))["messages"][0]["text"] == "Good\nevening."
    button(page, "Retire").click()
    button(dialog(page), "Retire").click()
    expect(rows(page, "Sources").first).to_contain_text("retired")


def test_a_conflict_shows_in_recall_and_is_settled_by_review(visit, brain):
    wrong, right = conflicting_claims(brain)
    page = visit(at(brain))
    answered(page, "Where does Marlin run?")
    expect(items(page).filter(has_text="In conflict with")).to_have_count(2)
    expect(items(page).filter(has_text="proposed")).to_have_count(2)
    button(items(page).filter(has=page.get_by_role("heading", name="new")), "Inspect evidence").click()
    button(page, "Propose a claim").click()
    for part, text in {"Subject": "Marlin", "Predicate": "is", "Value": "a cluster"}.items():
        labelled(page, part).fill(text)
    button(page, "Propose").click()
    expect(page.get_by_text("The claim awaits review.")).to_be_visible()
    page.keyboard.press("Escape")

    go_to(page, "Claims")
    expect(rows(page, "Claims")).to_have_count(3)
    labelled(page, "In conflict").check()
    expect(rows(page, "Claims")).to_have_count(2)
    assert_markup_is_text(page)
    button(page, "Marlin runs in Frankfurt").click()
    expect(dialog(page)).to_contain_text("Marlin runs in Dublin.")
    button(dialog(page), "Accept").click()
    expect(rows(page, "Revisions")).to_have_count(2)
    page.keyboard.press("Escape")
    button(rows(page, "Claims").filter(has_text="bold"), "Reject").click()
    button(dialog(page), "Reject").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert [ok(brain.get(f"claims/{claim['id']}"))["review"] for claim in (wrong, right)] == ["rejected", "accepted"]


def test_a_claim_whose_source_changed_is_revised_onto_the_new_text(visit, brain):
    brain.add({"id": "where", "text": "Marlin runs in Dublin."})
    propose(brain, "Dublin", "where")
    brain.add({"id": "where", "text": "Marlin has moved to Oslo."})
    page = visit(at(brain, "claims"), caller=brain.as_token("writer").service)
    button(page, "Marlin runs in Dublin").click()
    expect(dialog(page)).to_contain_text("changed since")
    expect(button(page, "Accept")).to_have_count(0)
    button(page, "Revise").click()
    dialog(page).get_by_role("textbox").first.fill("Oslo")
    page.keyboard.press("Enter")
    expect(page.get_by_text("changed since")).to_have_count(0)
    expect(page.locator("blockquote")).to_have_text("Marlin has moved to Oslo.")


def test_a_manifest_holds_a_snapshot_whose_code_can_be_inspected_and_the_rest_is_pruned(visit, brain):
    for revision in ("v1", "v2", "v3"):
        publish(brain, revision)
    page = visit(at(brain, "code"))
    button(page, "New manifest").click()
    labelled(page, "Environment").fill("production")
    labelled(page, "Revision of shop").fill("v1")
    labelled(page, "State of shop").select_option("observed")
    button(page, "Create").click()
    expect(rows(page, "Environments")).to_contain_text("shopv1observed")
    button(page, "shop").click()
    button(page, "Prune").click()
    button(dialog(page), "Erase").click()
    expect(rows(page, "Snapshots").locator("code")).to_have_text(["v3", "v1"])
    newest = ok(brain.get("repositories/shop/snapshots"))["items"][0]
    expect(rows(page, "Snapshots").first).to_contain_text(f"snapshot {newest['id']}")
    page.keyboard.press("Escape")

    go_to(page, "Recall")
    button(page, "Options").click()
    labelled(page, "Environment").fill("production")
    answered(page, "charge_card")
    button(items(page).first, "Inspect evidence").click()
    expect(dialog(page).locator("mark")).to_contain_text("def charge_card")
    expect(dialog(page)).to_contain_text("# v1")
    assert_markup_is_text(dialog(page))


def test_a_token_is_shown_once_and_stops_working_when_revoked(visit, brain, stack):
    page = visit(at(brain, "tokens"), caller=brain.as_token("admin").service)
    button(page, "New token").click()
    labelled(page, "Name").fill(MARKUP)
    labelled(page, "Role").select_option("writer")
    page.get_by_text("Pin it to a scope").click()
    labelled(page, "User").fill("ana")
    button(page, "Create").click()
    secret = page.locator("dialog pre").text_content()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert_markup_is_text(page)
    assert secret not in page.content()
    with Service(stack.url, secret) as holder:
        token = ok(holder.get("/v1/me"))
        assert (token["roles"], token["scope"]["user_id"]) == ({brain.name: "writer"}, "ana")
        button(rows(page, "Tokens").filter(has_text="bold"), "Revoke").click()
        button(dialog(page), "Revoke").click()
        expect(rows(page, "Audit log").first).to_contain_text("token.revoke")
        assert holder.get("/v1/me").status_code == 401


def test_a_reader_is_offered_no_change_anywhere(visit, brain):
    conflicting_claims(brain)
    brain.append("chat", {"text": "Hello."})
    publish(brain, "v1")
    ok(brain.post("environments/production/manifests", {"snapshots": [{"repository": "shop"}]}))
    page = visit(at(brain, "tokens"), caller=brain.as_token("reader").service)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Recall", "Graph", "Sources", "Claims", "Users", "Code"]
    )
    for view, opener in (
        ("Graph", None),
        ("Recall", "Inspect evidence"),
        ("Sources", "chat"),
        ("Claims", "Marlin runs in Frankfurt"),
        ("Code", "shop"),
        ("Code", "production"),
    ):
        go_to(page, view)
        if view == "Recall":
            answered(page, "Where does Marlin run?")
        if opener:
            button(page, opener).first.click()
            expect(dialog(page)).to_be_visible()
        expect(page.locator(".spinner")).to_have_count(0)
        expect(page.locator("button").filter(has_text=CHANGES).or_(page.get_by_title(CHANGES))).to_have_count(0)
        page.keyboard.press("Escape")
