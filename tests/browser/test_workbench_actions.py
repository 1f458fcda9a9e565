"""An action in the workbench names its target, and the page reports what really came of it."""

import re
import secrets
from datetime import UTC, datetime

from playwright.sync_api import expect

from recallq.folders.roots import Root
from recallq.folders.walking import Found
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
    button(page, "Replace plan.md: plan.md").last.click()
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


def test_a_dropped_folder_leaves_out_what_recallq_add_does(visit, brain, tmp_path):
    ignores = {
        ".gitignore": "# x\r\ndraft*.md\r\n!draft-final.md\r\n/top.md\r\nbuild/\r\ndocs/**/old.md\r\nv[0-9].md \r\n",
        ".git/info/exclude": "mine.md",
        "docs/.recallqignore": "!v1.md\nprivate/**\n\\#notes.md",
    }
    names = """keep.md draft1.md draft-final.md top.md v1.md vx.md mine.md main.py ~$keep.md build/a.md env/pyvenv.cfg
        env/a.md docs/top.md docs/old.md docs/a/b/old.md docs/v1.md docs/v2.md docs/private/a.md docs/#notes.md
        docs/build.md"""
    root = Root.at(tmp_path / "notes")
    for name, text in (ignores | {name: f"This is {name}." for name in names.split()}).items():
        (root.path / name).parent.mkdir(parents=True, exist_ok=True)
        (root.path / name).write_text(text)
    root = Root.at(root.path)
    added = [root.id_of(each.relative) for each in root.entries() if isinstance(each, Found) and root.wants(each, [])]
    page = visit(at(brain, "sources"))
    expect(page.get_by_text("No sources yet")).to_be_visible()
    screen, dragged = (
        page.context.new_cdp_session(page),
        {"items": [], "files": [str(root.path)], "dragOperationsMask": 1},
    )
    for kind in ("dragEnter", "dragOver", "drop"):
        screen.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": dragged})
    expect(page.get_by_text("6 files indexed")).to_be_visible()
    assert source_ids(brain) == sorted(added)


def test_a_lone_file_replaces_a_namesake_only_on_a_word_and_what_was_erased_comes_back_on_one(visit, brain):
    brain.add(*({"id": id, "text": f"The first {id}."} for id in ("notes/plan.md", "README.md", "gone.md")))
    ok(brain.service.delete(brain.url("sources", "gone.md")))
    page = visit(at(brain, "sources"))
    choose(page, {"plan.md": "Ship on Monday.", "README.md": "Another project.", "gone.md": "The first gone.md."})
    for offer in ("Replace notes/plan.md: plan.md", "Add it as a new source: README.md", "Bring it back: gone.md"):
        button(page, offer).click()
    expect(page.get_by_text("3 files indexed")).to_be_visible()
    versions = {source["id"][:9]: source["version"] for source in ok(brain.get("sources"))["items"]}
    assert versions == {"notes/pla": 2, "README.md": 1, "README (2": 1, "gone.md": 1}

    rows(page, "Sources").filter(has_text="notes/plan.md").get_by_role("button").click()
    button(page, "New version").click()
    labelled(dialog(page), "Text").fill(" ")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_have_text("“Text” must not be blank.")
    labelled(page, "Or from a file").set_input_files(
        {"name": "x.md", "mimeType": "text/plain", "buffer": b"On Friday."}
    )
    button(page, "Save").click()
    expect(page.locator(".document")).to_have_text("On Friday.")


def test_a_revision_cites_the_sentence_with_its_value_and_a_rejection_says_what_it_withholds(visit, brain):
    text = "Vault listens on port 9300. It is maintained by the Bedrock team."
    brain.add({"id": "vault", "text": text})
    topic = {"subject": "Vault", "predicate": "uses", "supports": [{"source_id": "vault", "bytes": [0, len(text)]}]}
    claim = ok(brain.post("claims", topic | {"value": "9300"}))
    brain.add({"id": "vault", "text": text.replace("9300", "8200")})
    ok(brain.post("claims", topic | {"value": "TLS", "scope": {"project": "atlas"}}))
    page = visit(at(brain, "claims"))
    button(page, "Vault uses TLS").click()
    expect(dialog(page)).to_contain_text("this claim cannot take its place")
    page.keyboard.press("Escape")
    button(page, "Vault uses 9300").click()
    button(page, "Revise").click()
    expect(dialog(page).get_by_role("radio").first).to_be_visible()
    expect(dialog(page).get_by_role("radio", checked=True)).to_have_count(0)
    dialog(page).get_by_role("textbox").first.fill("8200")
    page.keyboard.press("Enter")
    expect(page.locator(".statement")).to_contain_text("8200")
    assert ok(brain.get(f"claims/{claim['id']}"))["supports"][0]["excerpt"] == "Vault listens on port 8200."

    button(dialog(page), "Reject").click()
    expect(dialog(page).locator("blockquote")).to_have_text("Vault listens on port 8200.")
    expect(labelled(page, "Also keep out of recall")).to_have_value("false")
    labelled(page, "Also keep out of recall").select_option("null")
    button(dialog(page), "Reject").click()
    expect(button(page, "Take the decision back")).to_be_visible()
    page.keyboard.press("Escape")
    go_to(page, "Sources")
    expect(rows(page, "Sources")).to_contain_text("passages withheld")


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
    dialog(page).get_by_role("textbox").first.fill("Oslo")
    expect(labelled(page, "Since May, Marlin runs in Oslo.")).to_be_checked()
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
    expect(button(page, "Bring back")).to_be_visible()
    expect(button(page, "Mark as standing")).to_have_count(0)
    button(page, "Bring back").click()
    expect(labelled(page, "The same as before")).to_be_checked()
    button(dialog(page), "Bring back").click()
    expect(dialog(page)).to_contain_text("In conflict with")

    ok(brain.post("sources/where/retire", {}))
    button(page, "Revise").click()
    expect(dialog(page)).to_contain_text("where is retired")
    button(dialog(page), "Revise").click()
    expect(page.locator("blockquote").first).to_have_text("Marlin runs in Oslo")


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

    ok(brain.service.delete(brain.url("sources", "plan")))
    page.goto(at(brain, "settings"))
    expect(page.get_by_text("a brain that has never held anything")).to_be_visible()
