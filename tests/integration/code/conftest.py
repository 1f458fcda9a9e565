import psycopg
import pytest

from tests.integration.code.shop import LEDGER, RUNBOOK, SHOP, SHOP_LATER, deploy, publish


@pytest.fixture(scope="session")
def shop(service):
    """Shared, so only read it. Production runs `v1` of the shop, and `v2` is the newest."""
    brain = service.new_brain()
    brain.add(RUNBOOK, {"id": "people", "text": "Orla Quennell reports to Dmitri Vasko."})
    publish(brain, "ledger", LEDGER)
    publish(brain, "shop", SHOP)
    publish(brain, "shop", SHOP_LATER, "v2")
    brain.production = deploy(brain, "production", shop="v1", ledger="v1")["id"]
    return brain


@pytest.fixture
def database(stack):
    with psycopg.connect(stack.env["RECALLQ_DATABASE_URL"], autocommit=True) as connection:
        yield connection
