"""Slots, deadlines, the graph budget, sharing and admission. A locked table stands for a slow database."""

import secrets
import signal
from contextlib import contextmanager

import psycopg
import pytest
import redis

from recallq_shared.jobs.broker import key
from tests.service import Service, cited, ok, problem
from tests.stack import Servers, Stack, Worker, wait_for

GRAPH_BUDGET_MS = 2000
LEASE_MS = 3000
MAX_WAITING = 12
LAYOUT = [
    Worker("first", ("lexical", "semantic", "merge", "ingest"), 8),
    Worker("second", ("lexical",), 8),
    Worker("graph", ("graph",), 8),
]


@pytest.fixture(scope="module")
def stack():
    env = {
        "RECALLQ_GRAPH_BUDGET_SECONDS": str(GRAPH_BUDGET_MS / 1000),
        "RECALLQ_LEASE_SECONDS": str(LEASE_MS // 1000),
        "RECALLQ_MAX_WAITING_RECALLS": str(MAX_WAITING),
        "RECALLQ_CONTINUATION_SECONDS": "3",
    }
    with Servers() as servers, Stack(servers=servers, env=env, workers=LAYOUT) as running:
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


def filled(service):
    brain = service.new_brain()
    brain.add(
        {"id": "mill", "text": "The mill was restored by Petra Lindqvist."},
        {"id": "petra", "text": "Petra Lindqvist trained in Uppsala."},
    )
    return brain


@pytest.fixture
def brain(service):
    return filled(service)


def question():
    """A new one each time, so that no two recalls share a run."""
    return f"who restored the mill x{secrets.token_hex(4)}"


@contextmanager
def slow_database(stack):
    """A worker reads this table when it first mirrors a brain, so a new brain's stages all wait."""
    with psycopg.connect(stack.database_url) as connection:
        connection.execute("LOCK TABLE descriptions")
        yield


def blocked(stack, queue):
    """How many of a queue's statements are waiting in the database."""
    with psycopg.connect(stack.database_url) as connection:
        query = "SELECT count(*) FROM pg_stat_activity WHERE application_name = %s AND wait_event_type = 'Lock'"
        return connection.execute(query, [f"recallq-{queue}"]).fetchone()[0]


def slots_held(stack, queue):
    with redis.Redis.from_url(stack.redis_url) as client:
        return client.zcard(key(f"slots:{queue}"))


def stage(service, job, name):
    return next(stage for stage in ok(service.get(f"/v1/jobs/{job['id']}"))["stages"] if stage["name"] == name)


def failure(job):
    return job["status"], job["error"]["code"], job["error"].get("stage")


def test_two_workers_on_one_queue_never_hold_more_than_its_slots(stack, service):
    brains = [filled(service) for _ in range(4)]
    with slow_database(stack):
        jobs = [ok(brain.submit(question(), channels=["lexical", "graph"])) for brain in brains for _ in range(3)]

        def four_run_and_the_rest_wait():
            assert blocked(stack, "lexical") <= 4
            assert slots_held(stack, "lexical") <= 4
            states = [stage(service, job, "lexical")["status"] for job in jobs]
            return (states.count("running"), states.count("waiting_for_slot")) == (4, 8)

        # One worker has only eight threads, so twelve stages in hand need both.
        wait_for(four_run_and_the_rest_wait)
        wait_for(lambda: blocked(stack, "lexical") == 4)
    ended = [service.ended(job) for job in jobs]
    assert {job["status"] for job in ended} == {"succeeded"}
    assert sum(job["stages"][0]["slot_wait_ms"] > 0 for job in ended) == 8
    assert slots_held(stack, "lexical") == 0


def test_the_last_slot_goes_only_to_a_brain_that_holds_none(stack, service, brain):
    quiet = filled(service)
    ok(service.patch("/v1/fleet/queues/lexical", json={"slots": 3}))
    try:
        with slow_database(stack):
            jobs = [ok(brain.submit(question(), channels=["lexical"])) for _ in range(4)]

            def states():
                return sorted(stage(service, job, "lexical")["status"] for job in jobs)

            wait_for(lambda: states() == ["running", "running", "waiting_for_slot", "waiting_for_slot"])
            jobs.append(ok(quiet.submit(question(), channels=["lexical"])))
            wait_for(lambda: blocked(stack, "lexical") == 3)
            assert stage(service, jobs[-1], "lexical")["status"] == "running"
    finally:
        ok(service.patch("/v1/fleet/queues/lexical", json={"slots": 4}))
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}


def test_a_stage_that_its_worker_answers_from_memory_needs_no_slot(stack, service, brain):
    asked, cold = {"channels": ["semantic"], "headers": {"Cache-Control": "no-cache"}}, filled(service)
    brain.recall("mill", **asked)
    ok(service.patch("/v1/fleet/queues/semantic", json={"slots": 1}))
    try:
        with slow_database(stack):
            job = ok(cold.submit("mill", **asked))
            wait_for(lambda: blocked(stack, "semantic") == slots_held(stack, "semantic") == 1)
            assert cited(brain.recall("mill", **asked))[0] == "mill"
    finally:
        ok(service.patch("/v1/fleet/queues/semantic", json={"slots": 4}))
    assert service.ended(job)["status"] == "succeeded"


def test_cancelling_a_recall_ends_its_statement(stack, service, brain):
    with slow_database(stack):
        job = ok(brain.submit(question(), channels=["lexical", "semantic"]))
        # By now the statement has the whole of the deadline, which is longer than this test waits.
        wait_for(lambda: stage(service, job, "lexical")["run_ms"] > LEASE_MS - 1500)
        ok(service.delete(f"/v1/jobs/{job['id']}"))
        wait_for(lambda: blocked(stack, "lexical") == slots_held(stack, "lexical") == 0, timeout=30)


def test_the_deadline_ends_a_slow_statement_and_frees_its_slot(stack, service, brain):
    with slow_database(stack):
        job = ok(brain.submit(question(), channels=["lexical"], deadline_seconds=1, wait=30))
        assert failure(job) == ("failed", "deadline_exceeded", "lexical")
        wait_for(lambda: blocked(stack, "lexical") == slots_held(stack, "lexical") == 0, timeout=3)
    assert ok(service.get(f"/v1/jobs/{job['id']}"))["finished_at"] == job["finished_at"]


def test_a_statement_may_take_longer_than_a_lease_while_the_deadline_allows(stack, service, brain):
    with slow_database(stack):
        job = ok(brain.submit(question(), channels=["lexical", "semantic"]))
        wait_for(lambda: stage(service, job, "lexical")["run_ms"] > LEASE_MS + 500)
        assert slots_held(stack, "lexical") == 1
    job = service.ended(job)
    assert (job["status"], job["stages"][0]["attempts"]) == ("succeeded", 1)


def test_the_graph_budget_adds_up_across_attempts(stack, service, brain):
    def end_graph_statement():
        with psycopg.connect(stack.database_url) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE application_name = 'recallq-graph' AND wait_event_type = 'Lock'"
            )

    graph = stack.workers["graph"]
    graph.send_signal(signal.SIGSTOP)
    try:
        job = ok(brain.submit(question(), channels=["lexical", "graph"]))
        wait_for(lambda: stage(service, job, "graph")["status"] == "queued")
        with slow_database(stack):
            graph.send_signal(signal.SIGCONT)
            wait_for(lambda: blocked(stack, "graph") and stage(service, job, "graph")["run_ms"] > GRAPH_BUDGET_MS / 2)
            end_graph_statement()
            job = service.ended(job)
    finally:
        graph.send_signal(signal.SIGCONT)
    assert failure(job) == ("failed", "graph_budget_exceeded", "graph")
    spent = job["stages"][1]
    # Had the second attempt been given a budget of its own, the two would have run for one and a half.
    assert spent["attempts"] == 2
    assert GRAPH_BUDGET_MS <= spent["run_ms"] < 1.5 * GRAPH_BUDGET_MS


@contextmanager
def broken_vectors(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        connection.execute("ALTER TABLE vectors RENAME TO misplaced")
        try:
            yield
        finally:
            connection.execute("ALTER TABLE misplaced RENAME TO vectors")


def test_a_failed_channel_refuses_the_recall_unless_a_partial_result_is_asked_for(stack, brain):
    options = {"channels": ["lexical", "semantic"], "wait": 30}
    with broken_vectors(stack):
        assert failure(ok(brain.submit("mill", **options))) == ("failed", "stage_failed", "semantic")
        result = ok(brain.submit("mill", on_channel_failure="partial", **options))["result"]
    assert cited(result) == ["mill"]
    assert (result["coverage"]["partial"], result["coverage"]["lost_channels"]) == (True, ["semantic"])
    whole = ok(brain.submit("mill", on_channel_failure="partial", **options))["result"]
    assert (whole["cached"], whole["coverage"]["partial"]) == (False, False)


def test_a_partial_recall_goes_on_without_a_channel_that_has_no_worker(stack, brain):
    stack.workers["graph"].send_signal(signal.SIGSTOP)
    try:
        result = brain.recall("mill", on_channel_failure="partial", deadline_seconds=4)
    finally:
        stack.workers["graph"].send_signal(signal.SIGCONT)
    assert (cited(result)[0], result["coverage"]["reasons"]) == ("mill", ["graph: deadline_exceeded"])


def test_a_worker_takes_the_lexical_stage_with_the_semantic_one_and_runs_both_at_once(stack, service, brain):
    with slow_database(stack):
        job = ok(brain.submit(question(), channels=["lexical", "semantic"]))
        wait_for(lambda: blocked(stack, "lexical") == blocked(stack, "semantic") == 1)
    assert service.ended(job)["status"] == "succeeded"
    assert len({each["worker"] for each in ok(service.get(f"/v1/fleet/jobs/{job['id']}"))["stages"]}) == 1


def test_without_a_semantic_worker_that_stage_is_blamed_or_dropped(stack, service, brain):
    asked = {"channels": ["lexical", "semantic"], "wait": 30}
    ok(service.patch("/v1/fleet/queues/semantic", json={"paused": True}))
    try:
        refused = ok(brain.submit("mill", deadline_seconds=0.3, **asked))
        partial = ok(brain.submit("mill", deadline_seconds=2, on_channel_failure="partial", **asked))["result"]
    finally:
        ok(service.patch("/v1/fleet/queues/semantic", json={"paused": False}))
    assert failure(refused) == ("failed", "deadline_exceeded", "semantic")
    assert (cited(partial), partial["coverage"]["lost_channels"]) == (["mill"], ["semantic"])


def test_equal_recalls_share_a_run_and_each_ends_by_itself(stack, service, brain):
    asked = {"query": question(), "channels": ["lexical"], "reference_time": "2026-01-01"}
    with slow_database(stack):
        hasty = ok(brain.submit(deadline_seconds=1.5, **asked))
        cancelled, patient = (ok(brain.submit(**asked)) for _ in range(2))
        wait_for(lambda: blocked(stack, "lexical"))
        assert slots_held(stack, "lexical") == 1
        assert ok(service.delete(f"/v1/jobs/{cancelled['id']}"))["status"] == "cancelled"
        assert failure(service.ended(hasty))[1] == "deadline_exceeded"
    assert cited(service.ended(patient)["result"]) == ["mill"]
    assert ok(service.get(f"/v1/jobs/{cancelled['id']}"))["result"] is None


def test_a_flooded_brain_gets_429_and_a_quiet_one_is_served(stack, service, brain):
    quiet = filled(service)
    with slow_database(stack):
        replies = [brain.submit(question(), channels=["lexical"]) for _ in range(MAX_WAITING + 6)]
        assert [reply.status_code for reply in replies] == [202] * (MAX_WAITING + 4) + [429] * 2
        assert (problem(replies[-1])[1], replies[-1].headers["Retry-After"]) == ("too_many_recalls", "1")
        served = ok(quiet.submit(question(), channels=["lexical"]))
        wait_for(lambda: blocked(stack, "lexical") == 4)
        assert stage(service, served, "lexical")["status"] == "running"
    assert {service.ended(job)["status"] for job in [served, *map(ok, replies[:-2])]} == {"succeeded"}


def test_a_flood_has_a_quarter_of_its_window_while_a_quiet_brain_is_served(stack, service, brain):
    quiet = filled(service)
    with slow_database(stack):
        jobs = [ok(brain.submit(question(), channels=["lexical"])) for _ in range(MAX_WAITING)]
        other = ok(quiet.submit(question(), channels=["lexical"]))
        for job in jobs[:3]:
            ok(service.delete(f"/v1/jobs/{job['id']}"))
        assert sum(stage(service, job, "lexical")["status"] != "pending" for job in jobs[3:]) == 1
    assert {service.ended(job)["status"] for job in [other, *jobs[3:]]} == {"succeeded"}


def test_a_continuation_expires(brain):
    body = {"continuation": brain.recall("mill", iterative={})["iterative"]["continuation"], "followups": ["Uppsala"]}
    wait_for(lambda: brain.post("followups?wait=30", body).status_code == 410, interval=0.5)
    assert problem(brain.post("followups", body)) == (410, "continuation_expired", "continuation")


def test_a_recall_that_redis_has_lost_says_so(stack, service, brain):
    job = ok(brain.submit("mill", wait=30))
    with redis.Redis.from_url(stack.redis_url) as client:
        client.delete(key(f"job:{job['id']}"))
    assert failure(ok(service.get(f"/v1/jobs/{job['id']}")))[:2] == ("failed", "job_lost")
    assert brain.as_token().service.get(f"/v1/jobs/{job['id']}").status_code == 404
