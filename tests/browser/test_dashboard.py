"""The dashboard, on a stack of its own, because it pauses queues and drains workers."""

import re
from itertools import pairwise

import psycopg
import pytest
from playwright.sync_api import expect
from psycopg.types.json import Jsonb

from recallq.wire.queues import QUEUES
from tests.service import Brain, Service, ok, used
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


def dead_writes(stack, brain, *ids):
    pause(brain.service, "ingest")
    jobs = [ok(brain.post("sources", {"sources": [{"id": id, "text": "A note"}]})) for id in ids]
    cause = {"title": "Failed", "status": 422, "code": "unreadable", "detail": f"`{MARKUP}` and {MARKUP}"}
    with psycopg.connect(stack.database_url) as database:
        failing = "UPDATE jobs SET status = 'failed', finished_at = now(), error = %s WHERE id = ANY(%s)"
        database.execute(failing, [Jsonb(cause), [job["id"] for job in jobs]])
    pause(brain.service, "ingest", False)
    return jobs


def test_the_overview_follows_the_fleet_and_its_charts_answer_the_keyboard(visit, brain):
    page = visit("/admin")
    expect(page.get_by_text("None in what was recorded")).to_have_count(4)
    for _ in range(4):
        brain.recall("kiln")
    expect(page.locator(".stat", has_text="Cache hits")).to_contain_text("75%")
    expect(page.get_by_text("None in what was recorded")).to_have_count(1)
    chart = page.get_by_role("slider", name="Cache hits: moment", exact=True)
    expect(chart).to_have_attribute("aria-valuetext", "Overall, Share of recalls 75%")
    expect(chart.locator(".lone")).to_have_css("stroke-width", "7px")
    chart.press("Home")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"^\d\d:\d\d:\d\d, no record, Share of recalls –$"))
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
    expect(row_of(page, "lexical").locator("[data-title=Workers]")).to_have_text("1")
    expect(page.locator(".stat", has_text="Recalls in flight").locator("strong")).to_have_text("1")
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
    expect(page.get_by_role("dialog")).to_contain_text("It is the only worker for lexical")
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
    [job] = dead_writes(stack, brain, "note")
    page = visit("/admin")
    page.get_by_role("link", name="See why").click()
    expect(page.locator("td.cause p")).to_have_text(f"{MARKUP} and {MARKUP}")
    press(page, "Retry: job")
    expect(page.get_by_text("No dead jobs")).to_be_visible()
    assert service.ended(job)["status"] == "succeeded"


def test_a_double_click_dismisses_one_dead_job_a_new_write_ends_another_and_the_rest_are_retried(visit, stack, brain):
    *retried, _, dismissed = dead_writes(stack, brain, "a", "b", "sent again", "dismissed")
    brain.add({"id": "sent again", "text": "A note"})
    page = visit("/admin#/dead")
    expect(page.locator("tbody tr")).to_have_count(3)
    page.get_by_role("button", name=f"Dismiss: job {dismissed['id'][:12]}").click()
    expect(page.get_by_text("No longer in this list")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Retry all")
    expect(page.get_by_role("dialog")).to_contain_text("Retry 2 dead jobs?")
    confirm(page, "Retry")
    assert [brain.service.ended(job)["status"] for job in retried] == ["succeeded"] * 2
    assert brain.service.ended(dismissed)["status"] == "failed"


def test_rows_hold_still_under_the_pointer_and_cancel_says_what_it_did(visit, service, brain):
    pause(service, "merge")
    aimed_at = ok(brain.submit("first"))
    page = visit(f"/admin#/jobs?brain={brain.name}")
    page.get_by_role("button", name="Cancel: job").hover()
    later = ok(brain.submit("second"))
    expect(page.get_by_role("button", name="Held.")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_contain_text(aimed_at["id"])
    pause(service, "merge", False)
    assert [service.ended(job)["status"] for job in (aimed_at, later)] == ["succeeded"] * 2
    confirm(page, "Stop the job")
    expect(page.get_by_text("had already succeeded")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(2)


def test_a_frozen_service_is_not_called_live(visit):
    page = visit("about:blank")
    page.clock.install()
    page.goto("/admin#/workers")
    expect(row_of(page, "all.")).to_be_visible()
    with page.expect_request("**/v1/fleet"):
        page.route("**/v1/fleet", lambda _: None)
        page.clock.run_for(2500)
    page.clock.run_for(6000)
    expect(page.get_by_role("button", name="Stale.")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")


def test_one_read_that_answers_does_not_hide_another_that_fails(visit):
    page = visit("/admin")
    expect(page.get_by_text("Recalls in flight")).to_be_visible()
    held = []
    page.route("**/v1/fleet/activity?*", lambda route: held.append(route))
    page.route("**/v1/fleet", lambda route: route.fulfill(status=503, json={"code": "x", "detail": "It is stuck."}))
    expect(page.get_by_role("alert")).to_contain_text("It is stuck.")
    with page.expect_event("requestfinished", lambda request: "activity" in request.url):
        held[0].continue_()
    with page.expect_request("**/v1/fleet"):
        page.route("**/v1/fleet", lambda _: None)
    assert page.get_by_role("button", name="Stale.").is_visible()
    page.unroute_all(behavior="ignoreErrors")


def test_a_write_that_a_pause_holds_says_so_and_its_buttons_fit(visit, service, brain):
    pause(service, "ingest")
    job = ok(brain.post("sources", {"sources": [{"text": "A note"}]}))
    page = visit(f"/admin#/jobs?brain={brain.name}", viewport={"width": 1280, "height": 800})
    expect(page.locator("tbody tr")).to_contain_text("queue paused")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")
    assert ok(service.get(f"/v1/jobs/{job['id']}"))["waiting"]["code"] == "queue_paused"
    assert [cause["code"] for cause in ok(brain.get("status"))["waiting"]] == ["queue_paused"]


def test_a_job_that_is_no_longer_kept_is_no_outage(visit):
    page = visit("/admin#/jobs/r_gone")
    expect(page.get_by_text("There is no job with this ID")).to_be_visible()
    expect(page.get_by_role("button", name="Ended.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_no_view_overflows_a_narrow_dark_screen(visit, service):
    page = visit("/admin", color_scheme="dark", viewport={"width": 340, "height": 700})
    job = ok(service.new_brain().submit("anything", wait=30))
    views = {"overview": "Recalls, per second", "queues": "Read slots", "workers": "serving", "jobs": job["id"][:12]}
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


def test_a_redis_crash_leaves_a_notice_and_a_gap_and_the_next_percentiles_are_the_jobs_own(
    visit, stack, service, brain
):
    pause(service, "merge")
    lost = [ok(brain.submit(f"lost {number}")) for number in range(3)]
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        wait_for(lambda: database.execute("SELECT FROM redis_seen WHERE unfinished_recalls = 3").rowcount)
    stack.redis.restart()
    assert {service.ended(job)["error"]["code"] for job in lost * 2} == {"job_lost"}
    page = visit("/admin")
    expect(page.get_by_role("alert").filter(has_text="Redis lost its data")).to_contain_text(
        "3 recalls were in flight when it was last seen, and 3 jobs have since been answered as lost"
    )
    expect(page.locator(".stat", has_text="Failed").locator("strong")).to_have_text("3")
    expect(page.get_by_text("There is no record of the rest.")).to_be_visible()

    jobs = [ok(brain.submit(f"question {number}")) for number in range(20)]
    pause(service, "merge", False)
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}
    listed = ok(service.get("/v1/fleet/jobs", params={"kind": "recall"}))["items"]
    times = sorted(job["elapsed_ms"] for job in listed)
    total = ok(service.get("/v1/fleet/activity"))["total"]
    assert (total["p50_ms"], total["p95_ms"]) == pytest.approx((times[9], times[18]), rel=0.021)
    value, unit = re.fullmatch(r"([\d.]+) (m?s)", figure_of(page, "Uncached p95", recalls=23)).groups()
    assert float(value) * (1000 if unit == "s" else 1) == pytest.approx(times[18], rel=0.1)

    page.get_by_role("slider", name="Latency").press("Enter")
    least = int(page.get_by_label("Took at least").input_value())
    assert least <= times[18]
    expect(page.locator("tbody tr").filter(has_text="recall")).to_have_count(sum(time >= least for time in times))


def figure_of(page, figure, *, recalls):
    """A figure of the overview, once that has counted so many recalls."""
    expect(page.locator(".stat strong").first).to_have_text(str(recalls))
    return page.locator(".stat", has_text=figure).locator("strong").text_content()


def test_refusals_by_rate_partial_recalls_and_writes_are_counted(visit, service, brain):
    def counted():
        return ok(service.get("/v1/fleet/activity"))["total"]

    before = counted()
    brain.add({"text": "The heron nests by the weir."})
    limited = brain.as_token(requests_per_minute=1)
    assert [limited.get("sources").status_code for _ in range(3)] == [200, 429, 429]
    pause(service, "graph")
    assert brain.recall("heron", on_channel_failure="partial", deadline_seconds=4)["coverage"]["partial"]
    wait_for(lambda: counted()["durable_succeeded"] > before["durable_succeeded"])
    assert (counted()["rate_limited"] - before["rate_limited"], counted()["partial"] - before["partial"]) == (2, 1)
    page = visit("/admin")
    page.get_by_role("link", name="See which").click()
    expect(page.locator("tbody tr")).to_contain_text([re.compile(r"partial.*graph: \w+")])


def test_usage_is_summed_by_brain_and_listed_by_day_and_outlasts_redis(visit, stack, service):
    ok(service.put("/v1/brains/0-first", json={}))
    brain = Brain(service, "0-first")
    brain.add({"text": "The kettle is blue."})
    for _ in range(3):
        brain.recall("kettle")
    wait_for(lambda: used(brain, "recalls") == 3 and used(brain, "writes"), "the counts")
    stack.redis.stop()
    assert service.patch("/v1/fleet/queues/graph", json={"paused": True}).status_code == 503
    stack.redis.start()
    stack.wait_until_ready()
    assert not any(queue["paused"] for queue in ok(service.get("/v1/fleet"))["queues"]), "a refused pause took effect"
    page = visit("/admin#/usage")
    row = page.get_by_role("row", name=brain.name)
    expect(row.locator("[data-title=Recalls]")).to_have_text("3")
    expect(row.locator("[data-title=Writes]")).to_have_text("1")
    row.get_by_role("link").click()
    today = page.get_by_role("table", name="Usage of 0-first").locator("tbody tr").first
    expect(today.locator("[data-title=Stored]")).to_have_text("19 B")
