"""The dashboard, on a stack of its own, because it pauses queues and drains workers."""

import re
from itertools import pairwise

import psycopg
import pytest
from playwright.sync_api import expect
from psycopg.types.json import Jsonb

from recallq.wire.queues import QUEUES
from tests.service import Service, ok
from tests.stack import Stack, Worker, wait_for

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def stack():
    with Stack(workers=[Worker("all", QUEUES)]) as own:
        yield own


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as operator:
        yield operator


@pytest.fixture(autouse=True)
def reopened(service):
    yield
    for queue in ok(service.get("/v1/fleet"))["queues"]:
        if queue["paused"]:
            pause(service, queue["name"], False)


def pause(service, queue, paused=True):
    ok(service.patch(f"/v1/fleet/queues/{queue}", json={"paused": paused}))


def press(place, name):
    place.get_by_role("button", name=name).click()


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def row_of(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_the_overview_follows_the_fleet_and_its_charts_answer_the_keyboard(visit, brain):
    page = visit("/admin")
    expect(page.get_by_text("No recalls in this period")).to_have_count(3)
    for _ in range(4):
        brain.recall("kiln")
    expect(page.locator(".stat", has_text="Cache hits")).to_contain_text("75%")
    expect(page.get_by_text("No recalls in this period")).to_have_count(0)
    chart = page.get_by_role("slider", name="Cache hits")
    expect(chart).to_have_attribute("aria-valuetext", "Overall, Share of recalls 75%")
    chart.press("Home")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^\d\d:\d\d:\d\d, Share of recalls –$"))
    press(page, "Clear cache")
    confirm(page, "Clear")
    assert not brain.recall("kiln")["cached"]


def test_a_queue_is_paused_and_resumed_by_keyboard_and_the_focus_outlives_updates(visit, brain):
    page = visit("/admin")
    page.get_by_role("button", name="Pause: lexical").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Paused: lexical.")).to_be_visible()
    job = ok(brain.submit("held up"))
    expect(row_of(page, "lexical").locator("[data-title=Waiting]")).to_have_text("1")
    expect(page.get_by_role("link", name=brain.name)).to_be_visible()
    expect(page.get_by_role("button", name="Resume: lexical")).to_be_focused()
    page.keyboard.press("Enter")
    assert brain.service.ended(job)["status"] == "succeeded"
    expect(page.get_by_text("Paused: lexical.")).to_have_count(0)


def test_slots_and_concurrency_are_changed_and_a_worker_is_drained_and_resumed(visit, service):
    page = visit("/admin#/queues")
    press(page, "Change limit: graph")
    page.get_by_label("Limit", exact=True).fill("3")
    confirm(page, "Save")
    expect(page.get_by_role("meter", name="Read slots of graph")).to_have_attribute("aria-valuemax", "3")
    page.get_by_role("link", name="Workers").click()
    press(page, "Concurrency")
    page.get_by_label("Tasks at once").fill("7")
    confirm(page, "Save")
    expect(row_of(page, "all.")).to_contain_text("/ 7")
    press(page, "Drain")
    confirm(page, "Drain")
    expect(row_of(page, "all.")).to_contain_text("drained")
    assert service.get("/readyz").status_code == 503
    press(page, "Resume: all.")
    wait_for(lambda: service.get("/readyz").is_success)


def test_a_job_is_found_cancelled_retried_and_read_as_a_waterfall(visit, service, brain):
    brain.add({"text": "The heron nests by the weir."})
    pause(service, "merge")
    job = ok(brain.submit("heron"))
    page = visit("/admin#/jobs")
    page.get_by_label("Brain").fill(brain.name)
    page.get_by_label("Status").select_option("running")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert page.url.endswith(f"status=running&brain={brain.name}")
    page.get_by_role("link", name=job["id"][:12]).click()
    expect(row_of(page, "merge").last).to_contain_text("queued")
    press(page, "Cancel: job")
    confirm(page, "Stop the job")
    pause(service, "merge", False)
    press(page, "Retry")
    expect(page.locator(".stat", has_text="Status")).to_contain_text("succeeded")
    assert job["id"] not in page.url and "heron" not in page.content()
    bars = [row_of(page, stage).locator(".phase.run").bounding_box() for stage in ("semantic", "graph", "merge")]
    assert all(earlier["x"] + earlier["width"] <= later["x"] + 3 for earlier, later in pairwise(bars))
    expect(page.locator(".rule.deadline")).to_have_count(0)
    page.get_by_text("To the deadline").click()
    expect(page.locator(".rule.deadline")).to_have_count(4)


def test_a_dead_jobs_cause_is_shown_as_text_and_it_is_retried(visit, stack, service, brain):
    pause(service, "ingest")
    job = ok(brain.post("sources", {"sources": [{"text": "A note"}]}))
    cause = {"title": "Failed", "status": 422, "code": "unreadable", "detail": f"`{MARKUP}` and {MARKUP}"}
    with psycopg.connect(stack.database_url) as database:
        failing = "UPDATE jobs SET status = 'failed', finished_at = now(), error = %s WHERE id = %s"
        database.execute(failing, [Jsonb(cause), job["id"]])
    pause(service, "ingest", False)
    page = visit("/admin")
    page.get_by_role("link", name="See why").click()
    expect(page.locator("td.cause p")).to_have_text(f"{MARKUP} and {MARKUP}")
    press(page, "Retry")
    expect(page.get_by_text("No dead jobs")).to_be_visible()
    assert service.ended(job)["status"] == "succeeded"


def test_no_view_overflows_a_narrow_dark_screen(visit, service):
    page = visit("/admin", color_scheme="dark", viewport={"width": 340, "height": 700})
    job = ok(service.new_brain().submit("anything", wait=30))
    views = {"overview": "Throughput", "queues": "Read slots", "workers": "serving", "jobs": job["id"][:12]}
    for view, text in (views | {f"jobs/{job['id']}": "Submitted by"}).items():
        page.goto(f"/admin#/{view}")
        expect(page.get_by_text(text).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 340, view


def test_an_outage_is_said_and_what_was_shown_stays(visit):
    page = visit("/admin#/workers")
    expect(row_of(page, "all.")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("What is shown is from")
    expect(row_of(page, "all.")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_role("button", name="Live.")).to_be_visible()


def test_the_dashboard_needs_a_fleet_admin_and_a_forged_request_does_nothing(visit, service, brain):
    expect(visit("/admin", caller=brain.as_token("admin").service).get_by_text("is for fleet admins")).to_be_visible()
    # With the admin's cookie, but without the header that only the page itself can add.
    assert visit("/admin").request.patch("/v1/fleet/queues/graph", data={"paused": True}).status == 401
    assert service.get("/readyz").is_success


def test_a_queues_figures_stay_within_its_card(visit):
    page = visit("/admin#/queues", viewport={"width": 1280, "height": 800})
    expect(page.locator(".figures")).to_have_count(len(QUEUES))
    assert page.locator(".figures").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
