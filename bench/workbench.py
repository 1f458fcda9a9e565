"""How quickly the workbench lists a large brain: `python -m bench.workbench [SOURCES]`."""

import shutil
import sys
import time
from pathlib import Path
from statistics import median

import psycopg
from playwright.sync_api import sync_playwright

from bench.cpu import cpu_seconds
from tests.service import Service, ok
from tests.stack import Stack

RUNS = 3


def steps(page, last):
    """Each is what a person does, and the texts that show that it has been answered."""

    def title(number):
        return f"About notes/{number:07}.md"

    return {
        "open the list, with its counts": (page.get_by_role("link", name="Sources").click, [title(1), f"{last:,}"]),
        "next page": (page.get_by_role("button", name="Next").click, [title(51)]),
        "find the last by its ID": (lambda: enter(page, "Title or ID", f"notes/{last:07}"), [title(last)]),
        "clear the search": (lambda: enter(page, "Title or ID", ""), [title(1)]),
        "a collection of 1 in 10,000": (lambda: enter(page, "Collection", "rare"), [title(10_000)]),
    }


def enter(page, label, text):
    page.locator(".toolbar").get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def measure(page, last):
    """For each step, the seconds that it took in each run: on the clock, and of CPU."""
    times = {}
    for _ in range(RUNS):
        page.get_by_role("link", name="Recall").click()
        for name, (act, texts) in steps(page, last).items():
            used, started = cpu_seconds(), time.perf_counter()
            act()
            for text in texts:
                page.get_by_text(text, exact=True).wait_for()
            times.setdefault(name, []).append((time.perf_counter() - started, cpu_seconds() - used))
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
        page.set_default_timeout(120_000)
        page.goto(f"{stack.url}/#signin={ok(service.post('/v1/sessions/links'))['code']}")
        for name, times in measure(page, sources).items():
            clock, cpu = (1000 * median(each) for each in zip(*times, strict=True))
            print(f"{name:32} {clock:6.0f} ms, with {cpu:5.0f} ms of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
