import httpx
import pytest

from recallq_api.app import create_app
from recallq_shared.settings import settings

PAGE = "https://app.example.com"
ASKING = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,mcp-name"}


@pytest.fixture
def listing_the_page(monkeypatch):
    for name, value in {"DATABASE_URL": "unused", "REDIS_URL": "unused", "MCP_ORIGINS": f"{PAGE}/"}.items():
        monkeypatch.setenv(f"RECALLQ_{name}", value)
    settings.cache_clear()
    yield
    settings.cache_clear()


@pytest.mark.anyio
async def test_a_listed_page_may_call_mcp_and_read_its_refusals_and_may_call_nothing_else(listing_the_page):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app()), base_url="http://recallq") as browser:
        replies = [
            await browser.options("/mcp", headers=ASKING | {"Origin": PAGE}),
            await browser.post("/mcp", headers={"Origin": PAGE}),
            await browser.options("/mcp", headers=ASKING | {"Origin": "https://other.example.com"}),
            await browser.options("/v1/brains", headers=ASKING | {"Origin": PAGE}),
        ]
    allowed = [(reply.status_code, reply.headers.get("Access-Control-Allow-Origin")) for reply in replies]
    assert allowed == [(200, PAGE), (401, PAGE), (400, None), (405, None)]
    assert "WWW-Authenticate" in replies[1].headers["Access-Control-Expose-Headers"]
