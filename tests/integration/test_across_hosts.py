"""Each process on a host of its own. bench/drill makes the same partitions under traffic, and audits the data."""

import json
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import redis
from psycopg.conninfo import make_conninfo

from bench.hosts.round_trips import RoundTrips, Trip
from recallq_shared.archives.writing import EXPORT_SESSION
from recallq_shared.jobs import heartbeats
from recallq_shared.keepalive import SILENCE_SECONDS
from recallq_shared.storage.database import connect, one, open_pool
from tests.network.namespaces import Network, why_no_namespaces
from tests.network.relay import Relay
from tests.network.stack import ServersOnHosts, StackOnHosts, database_url
from tests.service import Service, problem
from tests.stack import Worker, wait_for

NOTICED_WITHIN = 2.5 * SILENCE_SECONDS
"""The kernel's timers run on time however busy the machine is."""
ESTABLISHED = "01"


@pytest.fixture(scope="module")
def network():
    if reason := why_no_namespaces():
        pytest.skip(reason)
    with Network() as running:
        yield running


@pytest.fixture(scope="module")
def remote(network):
    with ServersOnHosts(network) as running:
        yield running


def connections_to(port, process):
    sockets = [line.split() for line in Path(f"/proc/{process.pid}/net/tcp").read_text().splitlines()[1:]]
    return [each for each in sockets if each[2].endswith(f":{port:04X}") and each[3] == ESTABLISHED]


def test_in_a_partition_both_ends_give_up_their_connections_and_afterwards_all_recover(network, remote):
    workers = [Worker("lexical", ("lexical",)), Worker("merge", ("merge",))]
    with (
        StackOnHosts(servers=remote, workers=workers, wait=False) as stack,
        Service(stack.url, stack.token) as service,
        redis.Redis.from_url(remote.redis_url) as broker,
        psycopg.connect(remote.database_url, autocommit=True) as database,
    ):

        def consumed():
            return {queue for beat in broker.hvals(heartbeats.KEY) for queue in json.loads(beat)["consuming"]}

        wait_for(lambda: consumed() == {"lexical", "merge"} and connections_to(6379, stack.api), "the fleet")
        brain = service.new_brain()
        assert brain.recall("before", channels=["lexical"])["status"] == "no_match"
        with network.host("writer").entered():
            writer = connect(stack.database_url, "writer")
        writer.execute("BEGIN; SELECT FROM brains FOR NO KEY UPDATE", prepare=False)
        assert not database.execute("SELECT FROM brains FOR NO KEY UPDATE SKIP LOCKED").rowcount

        with (
            writer,
            network.cut(map(network.host, ["api", "lexical", "writer"]), [network.host("postgres")]),
            network.cut(map(network.host, ["api", "merge"]), [network.host("redis")]),
        ):
            assert problem(brain.submit("during"))[0] == 503

            def left_open():
                return [
                    *connections_to(5432, stack.api),
                    *connections_to(6379, stack.api),
                    *connections_to(6379, stack.workers["merge"]),
                ]

            wait_for(lambda: not left_open(), "the clients to give up", NOTICED_WITHIN - SILENCE_SECONDS)
            database.execute(f"SET lock_timeout = '{NOTICED_WITHIN}s'")
            assert database.execute("SELECT FROM brains FOR NO KEY UPDATE").rowcount == 1
            wait_for(lambda: "lexical" not in consumed(), "a worker without a database to leave its queue to others")
            writer.close()

        wait_for(lambda: "lexical" in consumed() and service.get(brain.path).is_success, "the fleet to recover")
        assert brain.recall("after", channels=["lexical"])["status"] == "no_match"


def test_a_relay_delays_and_counts_each_round_trip_and_a_pipeline_is_one(network, remote, tmp_path):
    trips, host = RoundTrips(network, tmp_path), network.host("postgres")
    with (
        Relay(host, host.address, host, remote.address_of("postgres"), trips.postgres_observer) as relay,
        network.host("writer").entered(),
        psycopg.connect(database_url(relay.address, relay.port), autocommit=True) as connection,
    ):
        connection.execute("SELECT 1", prepare=True)
        trips.take()
        relay.delay, started = 0.05, time.monotonic()
        for _ in range(3):
            connection.execute("SELECT 1", prepare=True)
        assert time.monotonic() - started >= 0.15
        relay.delay = 0.5
        with connection.pipeline():
            connection.execute("-- Two at once.\nSELECT 2")
            connection.execute("SELECT 3")
        counted = trips.take()
    assert counted[Trip("PostgreSQL", "writer", "SELECT 1")] == 3
    assert [trip.command for trip in counted if trip.command.startswith("SELECT")] == ["SELECT 1", "SELECT 2"]


def test_the_url_can_allow_a_longer_silence_at_both_ends(network, remote):
    url = make_conninfo(database_url(*remote.address_of("postgres")), tcp_user_timeout=30_000)
    with network.host("writer").entered(), connect(url, "patient") as connection:
        assert connection.info.get_parameters()["tcp_user_timeout"] == "30000"
        assert one(connection.execute("SHOW tcp_user_timeout")) == ("30000",)


def test_an_export_whose_reader_pauses_is_not_taken_for_cut_off(network, remote):
    url = make_conninfo(database_url(*remote.address_of("postgres")), tcp_user_timeout=300)
    with network.host("writer").entered(), connect(url, "export", EXPORT_SESSION) as connection:
        rows = connection.cursor().stream("SELECT repeat('x', 100000) FROM generate_series(1, 300)")
        next(rows)
        time.sleep(1.5)
        assert sum(1 for _ in rows) == 299


def test_a_pool_whose_idle_connections_have_all_died_serves_the_next_caller(servers):
    with open_pool(servers.database_url, "bereft", 8) as pool, connect(servers.database_url, "test") as other:
        with ExitStack() as held:
            sessions = [held.enter_context(pool.connection(30)).info.backend_pid for _ in range(8)]
        other.execute("SELECT pg_terminate_backend(pid, 30000) FROM unnest(%s::integer[]) pid", [sessions])
        with pool.connection(10) as connection:
            assert connection.info.backend_pid not in sessions
