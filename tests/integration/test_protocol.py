"""A process works only on a database of its own protocol number. tests/releases tries the released processes."""

from contextlib import suppress

import httpx
import psycopg
import pytest
import redis

from recallq_deploy import roles
from recallq_deploy.errors import StackError
from recallq_shared.migrations import migrate
from recallq_shared.protocol import PROTOCOL
from tests.service import Service, cited, ok, problem
from tests.stack import Stack, Worker, wait_for


def test_once_a_newer_release_has_migrated_these_processes_stop_say_why_and_lose_no_write(monkeypatch):
    with (
        Stack(workers=[Worker("all", ("lexical", "semantic", "graph", "merge", "ingest"), 4)]) as stack,
        Service(stack.url, stack.token) as service,
        psycopg.connect(stack.database_url, autocommit=True) as database,
    ):
        brain = service.new_brain()
        brain.add({"id": "tea", "text": "Tea is at four."})
        assert cited(brain.recall("tea")) == ["tea"]
        ok(service.patch("/v1/fleet/queues/ingest", json={"paused": True}))
        waiting = ok(brain.post("sources", {"sources": [{"id": "rum", "text": "Rum is at six."}]}))
        database.execute("UPDATE protocol SET number = number + 1")
        database.execute("UPDATE queue_controls SET paused = false")

        reason = f"The database is at protocol {PROTOCOL + 1}, and this process has {PROTOCOL}."
        for refused in (
            service.get("/readyz"),
            brain.submit("tea"),
            service.put("/v1/brains/b", json={}),
        ):
            assert (refused.status_code, refused.json()["code"]) == (503, "not_ready")
            assert refused.json()["detail"].startswith(reason)
        wait_for(lambda: reason in stack.workers["all"].log.read_text(), "the worker to say why it stopped")
        assert database.execute("SELECT attempts FROM jobs WHERE id = %s", [waiting["id"]]).fetchone() == (0,)
        monkeypatch.setenv("RECALLQ_DATABASE_URL", stack.database_url)
        with pytest.raises(StackError, match=reason):
            roles.migrate()

        database.execute("UPDATE protocol SET number = number - 1")
        assert service.ended(waiting)["status"] == "succeeded"
        assert [worker["protocol"] for worker in ok(service.get("/v1/fleet"))["workers"]] == [PROTOCOL]

        with redis.Redis.from_url(stack.redis_url) as broker:
            left = ["rq:run:1", f"rq:{PROTOCOL - 1}:run:1"]
            broker.mset(dict.fromkeys(left, "a query that no purge would find"))
            stack.workers["all"].stop()
            stack.workers["all"].start()
            wait_for(lambda: not broker.exists(*left), "what other releases left in Redis to be deleted")
        assert ok(service.get("/v1/fleet"))["redis_losses"] == []


def test_an_api_says_that_its_database_lacks_the_migration_and_serves_after_it():
    with Stack(workers=[], wait=False) as stack, Service(stack.url, stack.token) as service:
        wait_for(lambda: _listens(service), "the API")
        with psycopg.connect(stack.database_url, autocommit=True) as database:
            database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        for refused in (service.get("/v1/brains"), service.post("/v1/sessions", json={"secret": stack.token})):
            assert problem(refused)[:2] == (503, "not_ready")
            assert "recallq migrate" in refused.json()["detail"]
        migrate(stack.database_url)
        assert ok(service.get("/v1/brains"))["items"] == []


def _listens(service):
    with suppress(httpx.ConnectError):
        return service.get("/healthz").is_success
