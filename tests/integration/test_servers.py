import psycopg
import pytest
import redis

from tests.stack import Servers


@pytest.fixture(scope="module")
def own_servers():
    with Servers() as servers:
        yield servers


def test_postgres_has_pgvector_and_listens_on_no_network(own_servers):
    with psycopg.connect(own_servers.create_database()) as connection:
        connection.execute("CREATE EXTENSION vector")
        assert connection.execute("SELECT '[3,4]'::vector <-> '[0,0]', lower('ÄΩ')").fetchone() == (5, "äω")
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)


def test_a_commit_survives_the_killing_of_postgres(own_servers):
    url = own_servers.create_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
    own_servers.postgres.kill()
    own_servers.postgres.start()
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT n FROM kept").fetchone() == (7,)


def test_a_failed_statement_leaves_no_text_in_the_log(own_servers):
    with psycopg.connect(own_servers.create_database()) as connection, pytest.raises(psycopg.errors.UniqueViolation):
        connection.execute("CREATE TABLE t (x text PRIMARY KEY); INSERT INTO t VALUES ('heliotrope'), ('heliotrope')")
    log = own_servers.postgres.log.read_text()
    assert "duplicate key" in log
    assert "heliotrope" not in log


@pytest.mark.parametrize(("keep_data", "expected"), [(True, b"1"), (False, None)])
def test_redis_restarts_with_or_without_its_data(own_servers, keep_data, expected):
    redis.Redis.from_url(own_servers.redis_url).set("key", 1)
    own_servers.redis.restart(keep_data=keep_data)
    assert redis.Redis.from_url(own_servers.redis_url).get("key") == expected
