"""Asking in the workbench, and seeing why."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import (
    MARKUP,
    QUESTION,
    answered,
    ask,
    assert_markup_is_text,
    at,
    button,
    dialog,
    handbook,
    items,
    labelled,
    posts_of,
)
from tests.integration.code.shop import SHOP, publish
from tests.service import ok


@pytest.fixture(scope="module")
def shop(service):
    brain = service.new_brain()
    brain.add(*handbook())
    return brain


def test_a_two_hop_answer_shows_its_path_its_coverage_and_its_follow_ups(visit, shop):
    page = visit(at(shop), permissions=["clipboard-read", "clipboard-write"])
    button(page, "Options").click()
    labelled(page, "Most items").fill("2")
    answered(page, QUESTION)
    expect(items(page).get_by_role("heading")).to_have_text(["Checkout", "Marlin"])
    expect(page.get_by_role("list", name="Stages")).to_contain_text("merge")
    witness = items(page).last.get_by_role("figure")
    for part in ("anchor", "Checkout", "mentions", "inferred", "It is not evidence"):
        expect(witness).to_contain_text(part)
    expect(witness).not_to_contain_text("Bedrock")

    button(page, "Copy context").click()
    expect(page.get_by_text("Copied the context of 2 items")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == shop.recall(QUESTION, limit=2, format="text")["text"]
    expect(page.get_by_role("meter", name="Bytes used")).to_have_attribute("aria-valuenow", str(len(copied.encode())))

    lead = page.get_by_role("group", name="Leads").get_by_role("button", name="Pelican")
    lead.click()
    expect(page.get_by_role("heading", name="Follow-up: Pelican")).to_be_visible()
    expect(page.get_by_role("list", name="Stages").last).not_to_contain_text(":0")
    expect(page.get_by_text("A follow-up reads the brain as it was").last).to_be_visible()
    expect(items(page).nth(2).get_by_role("heading")).to_have_text("Pelican")

    sent = posts_of(page)
    page.get_by_role("link", name="Explore").first.click()
    expect(page.locator(".vertex").first).to_be_visible()
    for leave in (page.go_back, page.reload):
        leave()
        expect(page.get_by_role("heading", name="Follow-up: Pelican")).to_be_visible()
        expect(labelled(page, "Question")).to_have_value(QUESTION)
    assert [url for url in sent if "/graphs/" not in url] == []
    assert "Pelican" not in page.evaluate(
        "JSON.stringify([sessionStorage, localStorage, history.state, location.href])"
    )


def test_two_settings_are_compared_on_one_question_and_budget(visit, shop):
    page = visit(at(shop))
    labelled(page, "Compare two settings").check()
    button(page, "Options").click()
    labelled(page, "Most items").fill("2")
    expect(labelled(page, "Graph")).not_to_be_checked()
    ask(page, QUESTION)
    with_graph, without = (page.get_by_role("region", name=f"Setting {side}") for side in "AB")
    expect(items(with_graph).filter(has_text="only in A")).to_contain_text("Bedrock")
    expect(items(without)).to_have_count(2)
    expect(without).to_contain_text("Without graph")


def test_nothing_is_marked_as_only_in_one_setting_when_the_other_has_failed(visit, shop):
    page = visit(at(shop))
    labelled(page, "Compare two settings").check()
    button(page, "Options").click()
    labelled(page, "Where").fill('{"size": {"$nearly": 1}}')
    answered(page, QUESTION)
    expect(page.get_by_role("region", name="Setting B").get_by_role("alert")).to_contain_text("$nearly")
    expect(page.get_by_text("only in")).to_have_count(0)


def test_an_empty_brain_and_one_without_the_answer_each_say_so(visit, brain, shop):
    page = visit(at(brain), permissions=["clipboard-read", "clipboard-write"])
    ask(page, QUESTION)
    expect(page.get_by_role("heading", name="This brain is empty")).to_be_visible()

    unanswerable = "Which team maintains the telescope of Zanzibar Observatory?"
    page.goto(at(shop))
    expect(page.get_by_text("Ask this brain something")).to_be_visible()
    ask(page, unanswerable)
    expect(page.get_by_role("heading", name="Nothing here seems to answer this")).to_be_visible()
    expect(items(page.locator(".near-misses")).first).to_be_visible()

    button(page, "Options").click()
    labelled(page, "Format").select_option("json")
    labelled(page, "Context bytes").fill("1024")
    answered(page, unanswerable)
    button(page, "Copy context").click()
    expect(page.get_by_text(re.compile("Copied the context of . near miss"))).to_be_visible()
    size = len(page.evaluate("navigator.clipboard.readText()").encode())
    expect(page.get_by_role("meter", name="Bytes used")).to_have_attribute("aria-valuenow", str(size))


def test_west_of_utc_an_item_shows_its_own_day_and_whose_it_is(visit, brain):
    brain.add(
        {"id": "own", "text": "The kiln was fired.", "occurred_at": "2026-03-02", "scope": {"project": "atlas"}},
        {"id": "common", "text": "The kiln is in the yard.", "occurred_at": "2026-03-03"},
    )
    page = visit(at(brain), timezone_id="America/New_York")
    button(page, "Options").click()
    labelled(page, "Project").fill("atlas")
    answered(page, "kiln")
    expect(items(page).filter(has_text="fired")).to_contain_text(re.compile("Project: atlas.*2 Mar 2026"))
    expect(items(page).filter(has_text="yard")).to_contain_text("Shared: no project")

    button(page, "Options").click()
    labelled(page, "Occurred from").fill("2026-03-02T00:00")
    labelled(page, "Occurred before").fill("2026-03-03T00:00")
    answered(page, "kiln")
    expect(items(page)).to_contain_text(["fired"])
    expect(page.get_by_text("leaves out every source and message that has no date")).to_be_visible()

    button(page, "Options").click()
    labelled(page, "Project").fill("Atlas")
    ask(page, "kiln")
    expect(page.get_by_text("No source has the project “Atlas”.")).to_be_visible()


def test_exploring_from_an_item_keeps_the_recalls_scope(visit, brain):
    brain.add(*({"text": f"{user} keeps notes in Marlin.", "scope": {"user_id": user}} for user in ("Ana", "Ben")))
    page = visit(at(brain))
    button(page, "Options").click()
    labelled(page, "User").fill("Ana")
    answered(page, "Marlin")
    page.get_by_role("link", name="Explore").click()
    expect(page.locator(".drawing")).to_contain_text("Ana keeps notes")
    expect(page.locator(".drawing")).not_to_contain_text("Ben")
    page.reload()
    expect(page.locator(".drawing")).to_contain_text("Ana keeps notes")
    expect(page.get_by_text("User: Ana")).to_be_visible()
    expect(page.locator(".drawing")).not_to_contain_text("Ben")


def test_a_combination_that_cannot_work_is_explained_and_not_sent(visit, service):
    brain = service.new_brain(require_scope=["user_id"])
    page = visit(at(brain))
    sent = posts_of(page)
    ask(page, "anything")
    for channel in ("Exact", "Lexical", "Semantic"):
        labelled(page, channel).uncheck()
    labelled(page, "Mode").select_option("strict_operational")
    labelled(page, "Occurred from").fill("2026-05-01T00:00")
    labelled(page, "Occurred before").fill("2026-04-01T00:00")
    labelled(page, "As known at").press("1")
    labelled(page, "Metadata").fill("team=infra")
    labelled(page, "Context bytes").fill("12")
    button(page, "Ask").click()
    for reason in (
        "Name the user, or tick",
        "The graph starts from what another channel finds",
        "A claim is verified in one environment",
        "must be later than",
        "“As known at” needs both a date and a time",
        "Metadata must be a JSON object",
        "“Context bytes” must be a whole number",
    ):
        expect(page.get_by_text(reason)).to_be_visible()
    assert sent == []
    page.reload()
    expect(page.get_by_text("Metadata must be a JSON object")).to_be_visible()
    expect(page.get_by_text("needs both a date and a time")).to_have_count(0)


def test_a_filter_is_listed_without_a_question(visit, brain):
    brain.add(*({"text": f"Severity {n}.", "metadata": {"severity": n}, "scope": {"project": "a"}} for n in (1, 3)))
    brain.add({"text": "Severity 4.", "metadata": {"severity": 4}})
    page = visit(at(brain))
    button(page, "Options").click()
    labelled(page, "Where").fill('{"severity": {"$gte": 2}}')
    labelled(page, "Leave out what has no project").check()
    answered(page, "")
    expect(items(page).locator("blockquote")).to_have_text(["Severity 3."])


def test_an_anchor_that_is_not_among_the_items_has_its_title(visit, shop):
    def without_the_anchor(route):
        job = shop.service.ended(route.fetch().json())
        del job["result"]["context"]["items"][0]
        route.fulfill(json=job)

    page = visit(at(shop))
    page.route("**/recalls*", without_the_anchor)
    answered(page, QUESTION)
    expect(page.locator(".stop").first).to_have_text("anchorCheckout")


def test_an_empty_or_refused_answer_says_what_to_try(visit, shop):
    page = visit(at(shop))
    button(page, "Options").click()
    labelled(page, "Collection").fill("nowhere")
    ask(page, QUESTION)
    expect(page.get_by_text("Widen the scope, the filters or the mode")).to_be_visible()
    button(page, "Options").click()
    labelled(page, "Kind").select_option("repository")
    ask(page, QUESTION)
    expect(page.get_by_role("alert")).to_contain_text("needs a repository")


def test_stages_show_while_they_wait_and_a_recall_can_be_cancelled(visit, service, shop):
    page = visit(at(shop))
    ok(service.patch("/v1/fleet/queues/graph", json={"paused": True}))
    try:
        ask(page, "Where are the laptops kept?")
        expect(page.get_by_role("list", name="Stages")).to_contain_text("graphwaiting for a worker")
        button(page, "Cancel").click()
        expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    finally:
        ok(service.patch("/v1/fleet/queues/graph", json={"paused": False}))


def test_evidence_opens_the_cited_version_with_the_span_marked_and_markup_stays_text(visit, brain):
    passage = f"Zoë’s 🔑 opens the vault. {MARKUP}"
    brain.add(
        {"id": f"a/b {MARKUP}", "title": MARKUP, "text": f"# Café ☕\n\n{'Ünrelated. ' * 150}\n\n# Keys\n\n{passage}"}
    )
    brain.append("chat", {"speaker": "Ana", "text": "Before lunch."}, {"speaker": MARKUP, "text": "The safe is shut."})
    page = visit(at(brain))
    answered(page, "Whose key opens the vault?")
    assert_markup_is_text(page)
    quoted = items(page).first.locator("blockquote").text_content()
    assert passage in quoted

    brain.add({"id": f"a/b {MARKUP}", "text": "All of it was rewritten."})
    button(items(page).first, "Inspect evidence").click()
    expect(dialog(page).locator("mark")).to_be_in_viewport()
    assert dialog(page).locator("mark").text_content() == quoted
    expect(dialog(page)).to_contain_text("Café ☕")
    assert_markup_is_text(dialog(page))

    page.keyboard.press("Escape")
    ask(page, "Is the safe shut?")
    button(items(page).filter(has_text="The safe is shut."), "Inspect evidence").click()
    expect(dialog(page).locator("mark")).to_have_text("The safe is shut.")
    expect(dialog(page)).to_contain_text("Before lunch.")
    assert_markup_is_text(dialog(page))


def test_no_view_scrolls_sideways_on_a_phone(visit, shop):
    page = visit(at(shop), viewport={"width": 360, "height": 740}, color_scheme="dark")
    answered(page, QUESTION)
    assert page.locator(".witness ol").evaluate_all("all => all.every(path => path.scrollWidth <= path.clientWidth)")
    button(page, "Options").click()
    for view in ("Recall", "Graph", "Sources", "Claims", "Code", "Tokens", "Settings"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(view)
        expect(page.locator(".spinner")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view


def test_a_witness_tells_where_a_call_is_apart_from_what_is_called(visit, brain):
    publish(brain, "shop", SHOP)
    page = visit(at(brain))
    answered(page, "what calls charge_card?")
    caller = items(page).filter(has=page.get_by_role("heading", name="checkout", exact=True))
    expect(caller.get_by_role("figure")).to_contain_text("calls at web.py:5")


def test_a_correction_of_spelling_is_shown(visit, shop):
    page = visit(at(shop))
    answered(page, "who owns chekcout?")
    expect(page.get_by_text("“chekcout” was read as “checkout”.")).to_be_visible()


def test_it_says_what_became_of_what_was_expected(visit, brain):
    brain.add({"id": "kayak", "text": "The kayak costs 640 euros."})
    page = visit(at(brain))
    button(page, "Options").click()
    labelled(page, "IDs that you expect").fill("kayak, canoe")
    answered(page, "What does the kayak cost?")
    told = page.get_by_role("table", name="What became of what you expected")
    expect(told).to_contain_text(
        re.compile(r"kayak.*returned.*overall #1.*canoe.*not found", re.IGNORECASE | re.DOTALL)
    )
