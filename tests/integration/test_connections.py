"""The pools' share of PostgreSQL's connections."""

from contextlib import ExitStack

import pytest
from psycopg_pool import PoolTimeout

from recallq_shared.storage import database


def test_a_pool_grows_past_two_connections_only_while_the_server_has_some_to_spare(stack, monkeypatch):
    with (
        database.open_pool(stack.database_url, "roomy", 4) as roomy,
        database.open_pool(stack.database_url, "tight", 4) as tight,
        ExitStack() as held,
    ):
        first, *_ = [held.enter_context(roomy.connection(30)) for _ in range(3)]
        [(most,)] = first.execute("SHOW max_connections")
        monkeypatch.setattr(database, "RESERVED_CONNECTIONS", int(most))
        held.enter_context(tight.connection(30))
        with tight.connection(30) as second, pytest.raises(PoolTimeout):
            tight.getconn(0.5)
        with tight.connection(30) as shared:
            assert shared is second
