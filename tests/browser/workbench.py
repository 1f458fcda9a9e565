"""What the workbench's tests share: sample sources, and the steps that a person takes."""

import random
from importlib.resources import files

from playwright.sync_api import expect

from tests.service import ok

QUESTION = "Who looks after the place where Checkout keeps its orders?"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b> &amp;"


def handbook():
    pages = [(file.name, file.read_text("utf-8")) for file in files("recallq.cli.server").joinpath("sample").iterdir()]
    return [{"id": name, "title": text.partition("\n")[0].removeprefix("# "), "text": text} for name, text in pages]


def at(brain, view="recall"):
    return f"/#/{view}?brain={brain.name}"


def propose(brain, value, source_id):
    claim = {"subject": "Marlin", "predicate": "runs in", "value": value, "supports": [{"source_id": source_id}]}
    return ok(brain.post("claims", claim))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def labelled(within, name):
    return within.get_by_label(name, exact=True)


def dialog(page):
    """The topmost."""
    return page.get_by_role("dialog").last


def confirm_erasure(page):
    """The question comes only once what will go is counted, and the dialog below it may have an Erase of its own."""
    button(page.get_by_role("dialog").filter(has_text="goes from history too"), "Erase").click()


def items(within):
    return within.locator("[data-item]")


def rows(within, table):
    return within.get_by_role("table", name=table, exact=True).locator("tbody tr")


def go_to(page, view):
    page.get_by_role("navigation", name="Workbench").get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(view)


def ask(page, question):
    labelled(page, "Question").fill(question)
    page.keyboard.press("Enter")


def answered(page, question):
    ask(page, question)
    expect(items(page).first).to_be_visible()


def posts_of(page):
    """A list that gains the address of each POST that the page makes from now on."""
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    return sent


def held(page, pattern, method="POST"):
    """Keeps the page's calls to `pattern` waiting. Returns a function that lets them, and all later ones, through."""
    waiting = []
    page.route(pattern, lambda route: waiting.append(route) if route.request.method == method else route.fallback())

    def release():
        while not waiting:
            page.wait_for_timeout(20)
        for route in waiting:
            route.continue_()
        page.unroute(pattern)

    return release


def assert_markup_is_text(within):
    expect(within.get_by_text(MARKUP).first).to_be_visible()
    expect(within.locator("b, img[src=x]")).to_have_count(0)


def meeting_notes(amount):
    """Notes as a team keeps them: each has a title, and all begin alike."""
    rng = random.Random(amount)
    people = ["Priya Raman", "Tom Becker", "Ines Duarte", "Omar Siddiq", "Lena Hartwig", "Wanda Okafor", "Kenji Mori"]
    systems = ["Heron", "Marlin", "Osprey", "Pelican", "Kestrel", "Lighthouse", "Tundra", "Juniper", "Basalt"]
    kinds = ["Weekly sync on", "Incident review of", "Planning for", "Migration of", "Budget for"]
    for number in range(amount):
        (one, other), (system, second) = rng.sample(people, 2), rng.sample(systems, 2)
        yield {
            "id": f"notes/{number:03}.md",
            "title": f"{rng.choice(kinds)} {system}, week {number % 52 + 1}",
            "occurred_at": f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}",
            "text": f"Attendees: {one}, {other}. We agreed that {system} moves off {second} when {one} has tested it.",
        }
