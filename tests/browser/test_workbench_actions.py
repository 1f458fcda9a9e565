"""An action in the workbench names its target, and the page reports what really came of it."""

import re
import secrets
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.browser.workbench import answered, at, button, dialog, go_to, held, items, labelled, propose, rows
from tests.service import ok
from tests.uploading import slack_day


def choose(page, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    page.locator(".drop input[type=file]").set_input_files(chosen)


def source_ids(brain, **filters):
    return [source["id"] for source in ok(brain.get("sources", **filters))["items"]]


def test_a_dialog_cannot_be_cancelled_once_its_request_is_sent_and_a_token_is_always_shown(visit, brain):
    page = visit(at(brain, "sources"))
    go_to(page, "Tokens")
    release = held(page, "**/v1/tokens")
    button(page, "New token").click()
    labelled(page, "Name").fill("slow")
    button(page, "Create").click()
    expect(button(page, "Cancel")).to_be_disabled()
    page.keyboard.press("Escape")
    expect(dialog(page)).to_contain_text("Waiting for the answer")
    page.go_back()
    release()
    expect(page.locator("dialog pre")).to_contain_text("rq_")


def test_erasing_a_user_says_what_will_go_and_what_went_and_refuses_an_unknown_id(visit, brain):
    brain.add(*({"text": f"Note {number}.", "scope": {"user_id": "ana.svensson"}} for number in range(2)))
    page = visit(at(brain, "settings"))
    button(page, "Erase a user…").click()
    labelled(page, "User ID").fill("Ana.Svensson")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing here has the user ID “Ana.Svensson”")
    labelled(page, "User ID").fill("ana.svensson")
    page.keyboard.press("Enter")
    expect(dialog(page)).to_contain_text("This erases 2 sources.")
    dialog(page).get_by_role("textbox").fill("ana.svensson")
    button(dialog(page), "Erase").click()
    expect(page.get_by_text("Erased 2 sources.")).to_be_visible()
    assert source_ids(brain) == []


def test_secrets_empty_files_and_moves_wait_for_a_word_and_an_outage_is_no_failure(visit, brain):
    page = visit(at(brain, "sources"))
    page.route("**/v1/jobs/*", lambda route: route.abort(), times=2)
    choose(page, {"plan.md": "Ship on Friday."})
    expect(page.get_by_role("status").filter(has_text="indexed")).to_have_text("1 file indexed")

    choose(page, {"plan.md": " \n", ".env": "KEY=1", "id_rsa": "key", "ci.md": f"Use ghp_{'aB3' * 12} to push."})
    expect(page.get_by_text("1 file indexed, 4 held back")).to_be_visible()
    go_to(page, "Claims")
    go_to(page, "Sources")
    expect(page.get_by_role("list", name="Uploads")).to_contain_text("It seems to hold a GitHub token.")
    assert source_ids(brain, state="searchable") == ["plan.md"]
    button(page, "Send it anyway: ci.md").click()
    expect(rows(page, "Sources")).to_have_count(2)

    page.get_by_text("Collection and scope").first.click()
    labelled(page, "Project").fill("atlas")
    choose(page, {"plan.md": "Ship on Monday."})
    expect(button(page, "Move it: plan.md")).to_be_visible()
    assert source_ids(brain, project="atlas", shared=False) == []
    button(page, "Move it: plan.md").click()
    expect(rows(page, "Sources").filter(has_text="plan")).to_contain_text("Project: atlas")


def test_a_private_channel_of_a_slack_export_waits_for_a_word(visit, brain):
    page = visit(at(brain, "sources"))
    days = {f"slack/{name}/2026-03-14.json": slack_day(s1="Hi") for name in ("general", "board")}
    unread = {f"{n}.json": "1" for n in range(19)}  # so that the list falls into another batch than the days
    choose(page, {"slack/groups.json": '[{"name": "board", "members": [], "is_archived": false}]'} | unread | days)
    anyway = button(page, "Send it anyway: slack/board/2026-03-14.json")
    expect(anyway).to_be_visible()
    assert source_ids(brain) == ["slack/general/2026-03-14.json"]
    anyway.click()
    expect(rows(page, "Sources")).to_have_count(2)


def test_a_note_gets_a_title_and_the_writers_own_day(visit, brain):
    page = visit("about:blank", timezone_id="America/New_York")
    page.clock.install(time=datetime(2026, 3, 3, 2, tzinfo=UTC))
    page.goto(at(brain, "sources"))
    button(page, "Write a note").click()
    labelled(dialog(page), "Text").fill("Kiln repairs\nThe flue is cracked.")
    button(dialog(page), "Add").click()
    expect(page.get_by_text("The note is searchable.")).to_be_visible()
    labelled(page, "Title or ID").fill("REPAIRS")
    expect(rows(page, "Sources")).to_contain_text(re.compile("Kiln repairs.*2 Mar 2026"))
    assert brain.recall("flue")["coverage"]["unknown_lineage"] == 0


def test_an_open_claim_follows_its_source_is_revised_onto_a_passage_and_can_be_brought_back(visit, brain):
    brain.add({"id": "where", "text": "Café hours vary. Marlin runs in Dublin."})
    cited = {
        "subject": "Marlin",
        "predicate": "runs in",
        "value": "Dublin",
        "supports": [{"source_id": "where", "bytes": [18, 40]}],
    }
    claim = ok(brain.post("claims", cited))
    page = visit(at(brain, "claims"), caller=brain.as_token("writer").service)
    button(page, "Marlin runs in Dublin").click()
    expect(dialog(page)).to_contain_text("current")
    brain.add({"id": "where", "text": "Café hours vary. Since May, Marlin runs in Oslo. Lunch is at noon."})
    expect(dialog(page)).to_contain_text("needs verification")
    button(page, "Revise").click()
    expect(labelled(page, "Since May, Marlin runs in Oslo.")).to_be_checked()
    dialog(page).get_by_role("textbox").first.fill("Oslo")
    page.keyboard.press("Enter")
    expect(dialog(page)).to_contain_text("by test")
    assert ok(brain.get(f"claims/{claim['id']}"))["supports"][0]["excerpt"] == "Since May, Marlin runs in Oslo."

    successor = propose(brain, "Bergen", "where")
    ok(brain.post(f"claims/{claim['id']}/supersede", {"by": successor["id"], "revision": 2}))
    page.keyboard.press("Escape")
    labelled(page, "To review").check()
    expect(rows(page, "Claims")).to_contain_text(["Bergen"])
    expect(rows(page, "Claims")).to_have_count(1)
    labelled(page, "All").check()
    button(page, "Marlin runs in Oslo").click()
    button(page, "Bring back").click()
    button(dialog(page), "Bring back").click()
    expect(dialog(page)).to_contain_text("In conflict with")


def test_with_a_required_scope_a_claim_is_proposed_on_a_shared_source(visit, service):
    brain = service.new_brain(require_scope=["user_id"])
    brain.add({"id": "hours", "text": "The shop opens at nine.", "for_all": ["user_id"]})
    pinned = visit(at(brain, "sources"), caller=brain.as_token("writer", scope={"user_id": "ana"}).service)
    button(pinned, "hours").click()
    expect(dialog(pinned)).to_contain_text("opens at nine")
    expect(pinned.get_by_role("button", name=re.compile("Erase|Retire|New brain"))).to_have_count(0)

    page = visit(at(brain), caller=brain.as_token("admin").service)
    expect(labelled(page, "For every user")).to_be_attached()
    expect(button(page, "New brain")).to_have_count(0)
    button(page, "Options").click()
    labelled(page, "For every user").check()
    answered(page, "When does the shop open?")
    button(items(page), "Inspect evidence").click()
    button(page, "Propose a claim").click()
    for part, text in {"Subject": "The shop", "Predicate": "opens at", "Value": "nine"}.items():
        labelled(page, part).fill(text)
    labelled(dialog(page), "For every user").check()
    button(page, "Propose").click()
    expect(page.get_by_text("The claim awaits review.")).to_be_visible()


def test_a_brain_is_exported_and_imported_under_a_new_name(visit, brain):
    brain.add({"id": "plan", "text": "Ship on Friday."})
    page = visit(at(brain, "settings"))
    expect(page.get_by_text("serves this brain")).to_be_visible()
    with page.expect_download() as saved:
        button(page, "Export the brain").click()
    button(page, "New brain").click()
    labelled(page, "Name").fill(f"copy-{secrets.token_hex(4)}")
    labelled(page, "Fill it from an archive").set_input_files(saved.value.path())
    button(page, "Create").click()
    expect(page.get_by_text("Imported 1 source, 0 claims and 0 snapshots.")).to_be_visible()
    button(page, "Open the brain").click()
    expect(rows(page, "Sources")).to_contain_text("plan")
