"""The graph explorer."""

from itertools import combinations

from playwright.sync_api import expect

from tests.browser.workbench import MARKUP, assert_markup_is_text, at, button, dialog, handbook, labelled, rows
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


def test_a_drawing_that_nearly_fits_is_shown_whole_and_a_larger_one_fills_the_frame(visit):
    fitted = """async (width) => {
      const { viewport } = await import("/static/workbench/graph/viewport.js");
      const placed = {};
      const camera = viewport({ clientWidth: 748, clientHeight: 548, addEventListener() {} }, {
        setAttribute: (name, value) => (placed[name] = value),
      });
      camera.bound({ left: 0, top: 0, width, height: 100 });
      camera.fit({ x: 0, y: 0 }, 0.5);
      return placed.transform;
    }"""
    page = visit()
    assert page.evaluate(fitted, 1600) == "translate(24 252.125) scale(0.4375)"
    assert page.evaluate(fitted, 4000) == "translate(24 249) scale(0.5)"
