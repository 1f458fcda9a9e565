"""How quickly the workbench lists a large brain: `python -m bench.workbench [SOURCES]`."""

import shutil
import sys
import time
from pathlib import Path

import psycopg
from playwright.sync_api import sync_playwright

from tests.service import Service, ok
from tests.stack import Stack

RUNS = 5


def steps(page, last):
    """Each is what a person does, and the text that shows that it has been answered."""
    return {
        "open the list": (page.get_by_role("link", name="Sources").click, "About notes/0000001.md"),
        "count the brain": (lambda: None, f"{last:,}"),
        "next page": (page.get_by_role("button", name="Next").click, "About notes/0000051.md"),
        "find by ID": (lambda: enter(page, "ID begins with", f"notes/{last:07}"), f"About notes/{last:07}.md"),
        "clear the search": (lambda: enter(page, "ID begins with", ""), "About notes/0000001.md"),
        "a collection of 1 in 10,000": (lambda: enter(page, "Collection", "rare"), "About notes/0010000.md"),
    }


def enter(page, label, text):
    page.locator(".toolbar").get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def measure(page, last):
    times = {}
    for _ in range(RUNS):
        page.get_by_role("link", name="Recall").click()
        for name, (act, text) in steps(page, last).items():
            started = time.perf_counter()
            act()
            page.get_by_text(text, exact=True).wait_for()
            times.setdefault(name, []).append(1000 * (time.perf_counter() - started))
    return times


def main(sources=100_000):
    with Stack() as stack, Service(stack.url, stack.token) as service, sync_playwright() as playwright:
        brain = service.new_brain()
        with psycopg.connect(stack.database_url, autocommit=True) as connection:
            connection.execute(
                Path(__file__).with_suffix(".sql").read_text(), {"brain": brain.name, "sources": sources}
            )
            connection.execute("ANALYZE")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(locale="en-GB")
        page.goto(f"{stack.url}/#signin={ok(service.post('/v1/sessions/links'))['code']}")
        for name, times in measure(page, sources).items():
            print(f"{name:30} {sorted(times)[RUNS // 2]:6.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
