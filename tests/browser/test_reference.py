from playwright.sync_api import expect


def test_the_api_reference_calls_a_route_and_loads_nothing_from_another_host(visit, stack):
    page = visit("/docs", caller=None)
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(stack.token)
    page.locator(".auth-container button.authorize").click()
    page.locator(".auth-container button.btn-done").click()
    page.locator('[data-path="/v1/models"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("all-MiniLM-L6-v2")
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(url.startswith(f"{stack.url}/") for url in loaded)
