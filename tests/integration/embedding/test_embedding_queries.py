"""A recall that calls an embedding service."""

import psycopg

from tests.integration.embedding.conftest import GRAPH_BUDGET_MS, sql
from tests.service import cited, ok, used
from tests.stack import wait_for


def stage(service, job, name):
    return next(stage for stage in ok(service.get(f"/v1/jobs/{job['id']}"))["stages"] if stage["name"] == name)


def test_waiting_for_the_provider_is_not_charged_to_the_graph_budget(service, hosted, provider):
    provider.open.clear()
    job = ok(hosted.submit("automobile"))
    wait_for(lambda: stage(service, job, "semantic")["run_ms"] > GRAPH_BUDGET_MS, interval=0.2)
    provider.open.set()
    job = service.ended(job)
    assert (job["status"], cited(job["result"])[0], len(provider.calls)) == ("succeeded", "car", 1)


def test_a_query_and_its_history_are_embedded_in_one_call(hosted, provider):
    result = hosted.recall("where is it?", history=[{"role": "user", "content": "tell me about the automobile"}])
    assert cited(result)[0] == "car"
    assert [len(call["input"]) for call in provider.calls] == [2]


def test_a_failing_provider_fails_the_recall_after_one_call(hosted, provider):
    provider.script = [(500, {}, {})]
    error = ok(hosted.submit("automobile", wait=30))["error"]
    assert (error["code"], error["stage"], len(provider.calls)) == ("embedding_unavailable", "semantic", 1)


def test_a_stage_that_runs_again_uses_the_vector_that_it_bought(stack, service, hosted, provider):
    end_waiting = (
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE application_name = 'recallq-semantic' AND wait_event_type = 'Lock'"
    )
    with psycopg.connect(stack.database_url) as blocker:
        blocker.execute("LOCK vectors")
        job = ok(hosted.submit("physician", channels=["semantic"]))
        wait_for(lambda: sql(stack, end_waiting))
    job = service.ended(job)
    assert (cited(job["result"])[0], job["stages"][0]["attempts"], len(provider.calls)) == ("doctor", 2, 1)


def test_a_task_that_is_delivered_again_after_its_worker_died_does_not_pay_twice(stack, service, hosted, provider):
    provider.open.clear()
    job = ok(hosted.submit("physician", channels=["semantic"]))
    wait_for(lambda: provider.calls)
    workers = [worker for name, worker in stack.workers.items() if name != "ingest"]
    for worker in workers:
        worker.kill()
    provider.open.set()
    for worker in workers:
        worker.start()
    assert (service.ended(job)["error"]["code"], len(provider.calls)) == ("embedding_interrupted", 1)
    stack.wait_until_ready()


def test_the_tokens_of_writes_and_queries_are_the_brains_usage_and_a_cached_recall_has_none(service, provider):
    brain = service.new_brain(embedding="hosted")
    brain.add({"text": "The car stands outside."})
    assert [brain.recall("automobile")["cached"] for _ in range(2)] == [False, True]
    paid = 10 * len(provider.paid)
    assert "automobile" in provider.paid[1:]
    wait_for(lambda: used(brain, "embedding_tokens") >= paid, "the count")
    assert used(brain, "embedding_tokens") == paid
