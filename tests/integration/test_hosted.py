"""A fleet on servers as hosts provide them. The tests share it, and the last one takes its primary Valkey away."""

import psycopg
import pytest
import redis
from psycopg.conninfo import make_conninfo

from recallq.wire.queues import QUEUES
from recallq_shared.jobs import durable
from recallq_shared.jobs.sentinel import sentinels_in
from recallq_shared.storage.database import connect
from tests.hosted import Hosted
from tests.integration.test_operating import recallq
from tests.memory import erase, purged
from tests.service import Service, cited, ok
from tests.stack import Stack, Worker, wait_for

NOTES = [
    {"id": "ferry", "text": "The ferry leaves at noon.", "occurred_at": "2026-03-01T23:30:00Z"},
    {"id": "kettle", "text": "The kettle is broken."},
]


@pytest.fixture(scope="module")
def hosted(servers):
    with Hosted(servers) as running:
        yield running


@pytest.fixture(scope="module")
def stack(servers, hosted):
    env = {"RECALLQ_DATABASE_URL": hosted.database_url, "RECALLQ_REDIS_URL": hosted.redis_url}
    with Stack(servers=servers, env=env, workers=[Worker("all", QUEUES)]) as running:
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


def test_a_brain_is_written_recalled_exported_and_erased(service, brain):
    brain.add(*NOTES)
    assert cited(brain.recall("when does the boat depart?", channels=["semantic"]))[0] == "ferry"
    assert ok(brain.get("sources/ferry"))["occurred_at"] == "2026-03-01T23:30:00Z"
    copy = service.new_brain()
    service.result(service.post(f"{copy.path}/import?wait=30", content=brain.get("export").content))
    assert cited(copy.recall("what is broken?"))[0] == "kettle"
    erase(brain, "sources", "ferry")
    purged(brain)
    assert "ferry" not in cited(brain.recall("when does the ferry leave?"))


def test_a_vector_index_is_built_behind_the_pooler(hosted, brain):
    brain.add(*NOTES)
    with psycopg.connect(hosted.direct_url, autocommit=True) as connection:
        brain_id, space = connection.execute("SELECT id, space_id FROM brains WHERE name = %s", [brain.name]).fetchone()
        durable.create(connection, brain_id, "index_vectors", {"space": space})
        wait_for(lambda: connection.execute("SELECT indexed FROM spaces WHERE id = %s", [space]).fetchone()[0])
    assert cited(brain.recall("when does the boat depart?", channels=["semantic"]))[0] == "ferry"


@pytest.mark.parametrize("url", ["direct_url", "database_url"])
def test_settings_hold_for_each_statement_and_reach_no_other_client(hosted, url):
    settings = {"statement_timeout": "1s", "default_transaction_read_only": "on"}
    with connect(getattr(hosted, url), "test", settings) as connection:
        with pytest.raises(psycopg.errors.QueryCanceled):
            connection.execute("SELECT pg_sleep(30)")
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction), connection.transaction():
            connection.execute("CREATE TABLE written ()")
        with psycopg.connect(getattr(hosted, url)) as other:
            assert other.execute("SHOW statement_timeout").fetchone() == ("0",)


def test_the_options_of_a_database_url_are_kept(hosted):
    url = make_conninfo(hosted.direct_url, options="-c work_mem=7MB")
    with connect(url, "test", {"jit": "on"}) as connection:
        query = "SELECT current_setting('work_mem'), current_setting('jit'), '[1]'::halfvec::text"
        assert connection.execute(query).fetchone() == ("7MB", "on", "[1]")


def test_doctor_names_the_pooler_and_valkey(stack):
    status, said = recallq("doctor", database_url=stack.database_url, redis_url=stack.redis_url)
    assert status == 0, said
    assert "pooler" in said and "Valkey" in said


def test_a_backup_through_the_pooler_is_refused(hosted, tmp_path):
    status, said = recallq("backup", tmp_path / "file", "--home", tmp_path, database_url=hosted.database_url)
    assert status == 1 and "names a pooler" in said


def test_doctor_names_a_replica_and_a_redis_that_refuses_scripts(stack, hosted):
    with redis.Redis.from_url(hosted.replica_url) as replica:
        replica.execute_command("ACL", "SETUSER", "limited", "on", ">secret", "~*", "+@all", "-@scripting")
    url = hosted.replica_url.replace(":p%40ss", "limited:secret")
    status, said = recallq("doctor", database_url=stack.database_url, redis_url=url)
    assert status == 1
    assert "This is a replica" in said and "refuses Lua scripts" in said


@pytest.mark.parametrize("url", ["redis+sentinel://host", "redis+sentinel://host/0", "redis+sentinel://host,/main"])
def test_a_sentinel_url_needs_hosts_and_a_name(url):
    with pytest.raises(ValueError, match="primary's name"):
        sentinels_in(url)


def test_recalls_that_wait_in_their_brains_list_show_in_the_list_that_keda_reads(service, brain, hosted):
    ok(service.patch("/v1/fleet/queues/merge", json={"paused": True}))
    with redis.Redis.from_url(f"{hosted.replica_url}/2") as replica:
        try:
            for number in range(12):
                ok(brain.submit(f"question {number}", channels=["lexical"]))
            wait_for(lambda: replica.llen("rq:backlog:recalls") == 12, "the backlog")
        finally:
            ok(service.patch("/v1/fleet/queues/merge", json={"paused": False}))
        wait_for(lambda: replica.llen("rq:backlog:recalls") == 0, "the backlog's end")


def test_the_fleet_follows_a_failover(stack, hosted, brain):
    hosted.primary.kill()
    wait_for(lambda: stack.api.command.is_ready(), "the failover", timeout=120, interval=0.5)
    brain.add(*NOTES)
    assert cited(brain.recall("what is broken?"))[0] == "kettle"
    assert stack.workers["all"].running
