"""One headless Chromium for all browser tests. A test fails if its pages throw, log an error or break their CSP."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service import ok

PATIENCE_MS = 60_000


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session: while Playwright runs, it holds the thread's event loop, which other tests need."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.fail("The browser tests need `chromium` on the PATH. On Debian: apt-get install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def is_failed_call(message):
    """Chromium logs every refused API call, which the pages handle. A missing script is still a fault."""
    return message.text.startswith("Failed to load resource") and "/v1/" in message.location["url"]


@pytest.fixture
def visit(chromium, service):
    """`visit("/admin#/jobs")` gives a page signed in as the fleet admin, or as `caller`, a `Service`, or as nobody."""
    contexts, faults = [], []

    def note(message):
        if message.type == "error" and not is_failed_call(message):
            faults.append(f"{message.text} ({message.location['url']})")

    def open_page(path="/", *, caller=service, url=None, **options):
        base_url = url or str((caller or service).base_url)
        defaults = {"viewport": {"width": 1360, "height": 900}, "locale": "en-GB", "timezone_id": "UTC"}
        context = chromium.new_context(base_url=base_url, reduced_motion="reduce", **defaults | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda failure: faults.append(failure.error.stack or failure.error.message))
        if caller:
            code = ok(caller.post("/v1/sessions/links"))["code"]
            assert context.request.post("/v1/sessions", data={"secret": code}, headers={"X-Recallq-Session": "1"}).ok
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults, "\n".join(faults)
