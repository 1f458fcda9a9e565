"""The graph explorer."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import (
    MARKUP,
    assert_markup_is_text,
    at,
    button,
    dialog,
    handbook,
    held,
    labelled,
    meeting_notes,
    rows,
)
from tests.integration.code.shop import SHOP, deploy, publish
from tests.service import ok


def vertex(page, name):
    return page.locator(".drawing").get_by_role("button", name=name, exact=True)


def overlap(one, other):
    sides = (("x", "width"), ("y", "height"))
    return all(one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in sides)


def test_a_graph_is_drawn_readably_and_can_be_panned_expanded_filtered_and_searched(visit, brain):
    relation = {"subject": "Marlin", "relation": "backed_by", "object": MARKUP}
    brain.add(*handbook(), {"id": "deal", "text": "A contract was signed.", "relations": [relation]})
    page = visit(at(brain, "graph"))
    vertices = page.locator(".vertex")
    expect(vertices.nth(10)).to_be_visible()
    boxes = vertices.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))

    button(page, "Options").click()
    labelled(page, "Hops").select_option("1")
    expect(page.get_by_text("The drawing was cleared")).to_be_visible()
    labelled(page, "Start").fill("checkout.md")
    button(page, "Draw").click()
    before = vertices.first.bounding_box()
    frame = page.locator(".drawing").bounding_box()
    page.mouse.move(frame["x"] + 10, frame["y"] + 10)
    page.mouse.down()
    page.mouse.move(frame["x"] + 70, frame["y"] + 10)
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    assert round(vertices.first.bounding_box()["x"] - before["x"]) == 120

    labelled(page, "Start").fill("Marlin")
    button(page, "Draw").click()
    vertex(page, "Marlin (entity)").press("Enter")
    chosen = page.get_by_role("region", name="Selected vertex")
    expect(button(chosen, "Expand")).to_be_focused()
    assert_markup_is_text(chosen)
    expect(vertex(page, "Pelican (entity)")).to_have_count(0)
    chosen.get_by_role("button", name="Checkout").first.click()
    button(chosen, "Expand").click()
    expect(vertex(page, "Pelican (entity)")).to_be_visible()
    button(chosen, "Inspect evidence").click()
    expect(dialog(page).locator("mark")).to_contain_text("keeps its orders in Marlin")
    page.keyboard.press("Escape")

    labelled(page, "backed by").uncheck()
    expect(vertex(page, f"{MARKUP} (entity)")).to_have_count(0)

    labelled(page, "Start").fill("Checkout")
    labelled(page, "End").fill("Bedrock")
    button(page, "Draw").click()
    expect(page.get_by_role("heading", name="Path 1")).to_be_visible()
    with page.expect_download() as saved:
        button(page, "Download GraphML").click()
    assert "Bedrock" in saved.value.path().read_text()
    labelled(page, "End").fill("Nobody Atall")
    button(page, "Draw").click()
    expect(page.get_by_text("Nothing matches the end")).to_be_visible()


def test_a_drawing_answers_what_was_asked_and_no_path_outlasts_a_reload(visit, brain):
    brain.add({"text": "We keep orders in Marlin."}, {"text": "We send mail through Pelican."})
    page = visit(at(brain, "graph"))
    expect(page.locator(".vertex").first).to_be_visible()
    release = held(page, "**/graphs/views?*")
    labelled(page, "Start").fill("Marlin")
    labelled(page, "Start").press("Enter")
    labelled(page, "End").fill("Pelican")
    release()
    expect(page.locator(".vertex.start")).to_contain_text("Marlin")

    labelled(page, "End").press("Enter")
    expect(page.get_by_text("No path joins the two")).to_be_visible()
    page.reload()
    expect(page.get_by_text("No path joins the two")).to_be_visible()
    assert [labelled(page, end).input_value() for end in ("Start", "End")] == ["Marlin", "Pelican"]


def test_an_admin_sees_the_status_and_rebuilds(visit, brain):
    brain.add({"id": "one", "text": "Marlin is in Frankfurt."})
    page = visit(at(brain, "graph"))
    expect(rows(page, "Graphs")).to_contain_text("ready")
    button(page, "Rebuild").click()
    button(dialog(page), "Rebuild").click()
    expect(page.get_by_text("The graph was rebuilt.")).to_be_visible()
    expect(rows(page, "Graphs").get_by_role("cell").nth(2)).to_have_text("2")
    assert ok(brain.get("graphs"))["graphs"][0]["generation"] == 2


def test_the_status_names_a_manifests_graph_by_its_environment(visit, brain):
    publish(brain, "shop", SHOP)
    deploy(brain, "production", shop="v1")
    page = visit(at(brain, "graph"))
    expect(rows(page, "Graphs").last).to_contain_text("combined production")


@pytest.fixture(scope="module")
def notes(service):
    brain = service.new_brain()
    brain.add(*meeting_notes(300))
    return brain


def label_size(page):
    return page.locator(".vertex text").first.evaluate(
        "text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
    )


def assert_readable(page, least):
    expect(page.locator(".vertex").nth(least - 1)).to_be_visible()
    boxes = page.locator(".vertex, .drawing").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    frame, *boxes = boxes
    assert all(frame["left"] <= box["left"] and box["right"] <= frame["right"] for box in boxes)
    assert all(frame["top"] <= box["top"] and box["bottom"] <= frame["bottom"] for box in boxes)
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert label_size(page) >= 11
    assert not re.search("Attendees:|…", " ".join(page.locator(".vertex text").all_text_contents()))


def test_300_notes_are_drawn_by_their_titles_within_the_frame_and_names_are_suggested(visit, notes):
    page = visit(at(notes, "graph"), viewport={"width": 1280, "height": 800})
    assert_readable(page, 15)
    labelled(page, "Start").press_sequentially("beck")
    page.get_by_role("option", name="Tom Becker").first.click()
    labelled(page, "End").fill("Okafor")
    labelled(page, "End").press("Enter")
    button(page, "Wanda Okafor").click()
    expect(page.get_by_role("heading", name="Path 1")).to_be_visible()
    assert_readable(page, 3)


def test_on_a_phone_the_drawing_can_be_read_and_pinched(visit, notes):
    page = visit(at(notes, "graph"), viewport={"width": 360, "height": 740}, has_touch=True)
    assert_readable(page, 5)
    page.locator(".drawing").scroll_into_view_if_needed()
    before, y = label_size(page), page.locator(".drawing").bounding_box()["y"] + 200
    screen = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80)):
        fingers = [{"x": 180 + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert label_size(page) == pytest.approx(2 * before, rel=0.05)


def test_expanding_reaches_all_32_neighbours_which_outlast_a_reload_but_not_an_erasure(visit, brain):
    brain.add(
        *({"id": f"n{n}", "title": f"order {n}", "text": f"It is kept in Heron, on shelf {n}."} for n in range(32))
    )
    page = visit(at(brain, "graph"))
    button(page, "Options").click()
    labelled(page, "Hops").select_option("1")
    labelled(page, "Start").fill("n0")
    button(page, "Draw").click()
    vertex(page, "order 0 (fragment)").dblclick()
    vertex(page, "Heron (entity)").press("Enter")
    chosen = page.get_by_role("region", name="Selected vertex")
    button(chosen, "Expand").click()
    button(chosen, "Expand further").click()
    expect(chosen.get_by_role("listitem")).to_have_count(32)
    names = page.locator(".labelled text").evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert names and not any(overlap(*pair) for pair in combinations(names, 2))
    button(chosen, "Expand").click()
    expect(page.get_by_text("All its neighbours are already drawn.")).to_be_visible()

    page.reload()
    expect(page.locator(".vertex").filter(has_text="order")).to_have_count(33)
    vertex(page, "Heron (entity)").press("Enter")
    button(chosen, "Path from here").click()
    labelled(page, "Start").press("Enter")
    expect(page.locator(".vertex.start")).to_contain_text("Heron")
    assert "heron" not in page.evaluate("JSON.stringify([sessionStorage, history.state, location.href])").lower()
    button(page, "Options").click()
    labelled(page, "Hops").select_option("2")
    ok(brain.service.delete(brain.url("sources", "n1")))
    expect(labelled(page, "Start")).to_have_value("")
