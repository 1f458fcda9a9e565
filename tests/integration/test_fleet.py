"""Operating a fleet. Its recall worker has a lexical stage that a query can hold up, or make fatal."""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import msgspec
import psycopg
import pytest
import redis
from celery import Celery
from prometheus_client.parser import text_string_to_metric_families

from recallq.cli import main
from recallq_deploy.process import Command
from recallq_shared.jobs.broker import key
from recallq_shared.jobs.runs.jobs import decode_report
from recallq_workers.runtime.celery_adapter import broker_url
from tests.service import Service, cited, ok, problem
from tests.stack import HOST, Stack, Worker, free_port, wait_for

METRICS_TOKEN = "a-token-for-prometheus-alone"
MAX_WAITING = 8
LEXICAL = {"channels": ["lexical"]}
OBEDIENT_WORKER = """
import os, pathlib, sys, time
from recallq_workers.runtime.stages import running as stages
from recallq_workers.runtime import worker

def lexical(assignment, search=stages.STAGES["lexical"]):
    verb, _, path = assignment.plan.queries[0].partition(" ")
    if verb == "die":
        os._exit(9)
    if verb == "hold":
        with assignment.corpus() as corpus:
            corpus.reader.rows("SELECT 1", {})
            while not pathlib.Path(path.split()[0]).exists():
                time.sleep(0.02)
    return search(assignment)

stages.STAGES["lexical"] = lexical
worker.work(sys.argv[1].split(","))
"""


@pytest.fixture(scope="module")
def stack():
    env = {"RECALLQ_METRICS_TOKEN": METRICS_TOKEN, "RECALLQ_MAX_WAITING_RECALLS": str(MAX_WAITING)}
    workers = [Worker("ingest", ("ingest", "semantic"))]
    with Stack(env=env, workers=workers, wait=False) as own:
        argv = [sys.executable, "-c", OBEDIENT_WORKER, "lexical,graph,merge"]
        own.workers["recall"] = own._run(Command("recall", argv, own.env))
        own.wait_until_ready()
        yield own


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


@pytest.fixture
def cli(stack, monkeypatch, capsys):
    monkeypatch.setenv("RECALLQ_URL", stack.url)
    monkeypatch.setenv("RECALLQ_TOKEN", stack.token)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as ended:
            main(["fleet", *arguments])
        output = capsys.readouterr()
        assert ended.value.code == code, output.err
        return output.out or output.err

    return run


def queue(service, name):
    return next(queue for queue in ok(service.get("/v1/fleet"))["queues"] if queue["name"] == name)


def recall_worker(stack, service):
    workers = ok(service.get("/v1/fleet"))["workers"]
    return next((worker for worker in workers if f".{stack.workers['recall'].pid}@" in worker["name"]), None)


def job(service, job_id):
    return ok(service.get(f"/v1/fleet/jobs/{job_id}"))


def listed(service, **wanted):
    return [job["id"] for job in ok(service.get("/v1/fleet/jobs", params=wanted))["items"]]


def metrics(service):
    families = text_string_to_metric_families(service.get("/metrics").raise_for_status().text)
    return {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}


@contextmanager
def paused(service, name):
    assert ok(service.patch(f"/v1/fleet/queues/{name}", json={"paused": True}))["workers"] == 0
    try:
        yield
    finally:
        assert ok(service.patch(f"/v1/fleet/queues/{name}", json={"paused": False}))["workers"] == 1


@contextmanager
def held(brain, tmp_path, count):
    """Recalls that each hold a lexical slot, once they get one, until the block ends."""
    gate = tmp_path / "gate"
    jobs = [ok(brain.submit(f"hold {gate} {n}", channels=["lexical", "semantic"])) for n in range(count)]
    try:
        yield jobs
    finally:
        gate.touch()


def test_a_paused_queue_holds_its_recalls_and_shows_how_many_and_how_long(service, brain):
    with paused(service, "lexical"):
        jobs = [ok(brain.submit(f"question {n}", channels=["lexical", "graph"])) for n in range(7)]
        wait_for(lambda: queue(service, "lexical")["oldest_seconds"] > 1.2)
        assert queue(service, "lexical")["depth"] == 7
        assert ok(service.get("/v1/fleet"))["backlogs"] == [{"brain": brain.name, "recalls": 7, "durable_jobs": 0}]
        assert listed(service, status="queued") == [job["id"] for job in reversed(jobs)]
        assert "Paused: lexical" in service.get("/readyz").json()["detail"]
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}
    assert (queue(service, "lexical")["depth"], queue(service, "lexical")["oldest_seconds"]) == (0, None)


def test_a_flood_gets_429s_that_are_all_counted_and_touch_no_other_caller(service, brain):
    flooder, neighbour, before = brain.as_token(), service.new_brain(), metrics(service)
    with paused(service, "lexical"), ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda n: flooder.submit(f"flood {n}", channels=["lexical", "graph"]), range(60)))
        refused = [reply for reply in replies if reply.status_code != 202]
        assert len(refused) == 60 - MAX_WAITING - 4
        assert {(*problem(reply), reply.headers["Retry-After"]) for reply in refused} == {
            (429, "too_many_recalls", None, "1")
        }
        assert neighbour.submit("quiet", **LEXICAL).status_code == 202
        assert neighbour.as_token().service.post(f"{brain.path}/recalls", json={"query": "x"}).status_code == 404
    assert {service.ended(reply.json())["status"] for reply in replies if reply.is_success} == {"succeeded"}
    wait_for(lambda: flooder.submit("at last", wait=30, **LEXICAL).status_code == 200)
    series = "recallq_refusals_total", "too_many_recalls"
    wait_for(lambda: metrics(service)[series] - before[series] >= len(refused))


def test_writes_wait_for_a_paused_ingest_queue_while_recalls_go_on(service, brain):
    with paused(service, "ingest"):
        write = ok(brain.post("sources", {"sources": [{"id": "late", "text": "The kiln is cold."}]}))
        assert brain.recall("kiln", **LEXICAL)["status"] == "no_match"
        assert (queue(service, "ingest")["depth"], job(service, write["id"])["status"]) == (1, "queued")
    assert service.ended(write)["status"] == "succeeded"


def test_a_slot_limit_changes_while_running_and_names_who_holds_the_slots(stack, service, brain, cli, tmp_path):
    assert "0/1" in cli("slots", "lexical", "1")
    with held(brain, tmp_path, 3) as jobs:
        wait_for(lambda: queue(service, "lexical")["waiting_for_slot"] == 2)
        [holder] = queue(service, "lexical")["slot_holders"]
        assert holder["job"] in [job["id"] for job in jobs]
        assert holder["worker"] == recall_worker(stack, service)["name"]
        assert holder["job"] in cli("status")
        cli("slots", "lexical", "4")
        wait_for(lambda: len(queue(service, "lexical")["slot_holders"]) == 3)
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}


def test_a_workers_concurrency_changes_while_running(stack, service, brain, cli, tmp_path):
    assert "up to 3 tasks" in cli("concurrency", "lexical-graph", "3")
    with held(brain, tmp_path, 2) as jobs, held(service.new_brain(), tmp_path, 1) as others:
        wait_for(lambda: recall_worker(stack, service)["busy"] == 3)
        with held(service.new_brain(), tmp_path, 1) as last:
            wait_for(lambda: queue(service, "lexical")["oldest_seconds"] and queue(service, "lexical")["depth"] == 1)
            assert queue(service, "lexical")["running"] == 3
            cli("concurrency", "lexical-graph", "16")
            wait_for(lambda: queue(service, "lexical")["running"] == 4)
    assert {service.ended(job)["status"] for job in jobs + others + last} == {"succeeded"}


def test_a_workers_last_thread_is_kept_from_a_brain_that_has_the_others(stack, service, brain, cli, tmp_path):
    cli("concurrency", "lexical-graph", "3")
    with held(brain, tmp_path, 4) as jobs:
        wait_for(lambda: queue(service, "lexical")["running"] == 2)
        assert service.new_brain().recall("anything", **LEXICAL)["context"]["items"] == []
        assert queue(service, "lexical")["running"] == 2
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}
    cli("concurrency", "lexical-graph", "16")


def test_a_drained_worker_finishes_its_task_and_takes_no_more_until_resumed(stack, service, brain, cli, tmp_path):
    path = f"/v1/fleet/workers/{recall_worker(stack, service)['name']}"
    with held(brain, tmp_path, 1) as [first]:
        wait_for(lambda: queue(service, "lexical")["slot_holders"])
        assert ok(service.patch(path, json={"draining": True}))["state"] == "draining"
    assert "is drained" in cli("drain", "lexical-graph")
    wait_for(lambda: job(service, first["id"])["stages"][-1]["status"] == "queued")
    assert service.get("/readyz").status_code == 503
    cli("resume", "lexical-graph")
    assert service.ended(first)["status"] == "succeeded"


def test_jobs_of_both_kinds_are_listed_newest_first_in_pages_and_without_their_text(service, brain, cli):
    ids = []
    for n in range(3):
        ids.append(ok(brain.post("sources?wait=30", {"sources": [{"text": f"Marzipan {n}"}]}))["id"])
        ids += [ok(brain.submit("marzipan", wait=30, **LEXICAL))["id"] for _ in range(2)]
    pages = [{"next": None}]
    while len(pages) == 1 or pages[-1]["next"]:
        cursor = {"after": pages[-1]["next"]} if pages[-1]["next"] else {}
        pages.append(ok(service.get("/v1/fleet/jobs", params={"brain": brain.name, "limit": 2, **cursor})))
    assert [job["id"] for page in pages[1:] for job in page["items"]] == ids[::-1]
    assert "marzipan" not in json.dumps(pages).lower()
    assert listed(service, brain=brain.name, kind="ingest") == ids[::3][::-1]
    assert listed(service, brain=brain.name, status="failed") == []
    assert job(service, ids[-1])["cached"] and not job(service, ids[-2])["cached"]
    assert "lexical-graph-merge" in cli("job", ids[-2])
    assert "succeeded (cached)" in cli("jobs", "--brain", brain.name)


def test_a_cancelled_recall_is_retried_in_its_own_scope_at_the_present_head(service, brain, cli):
    ana = brain.as_token(scope={"user_id": "ana"})
    with paused(service, "lexical"):
        asked = ok(ana.submit("otter", **LEXICAL))
        assert cli("cancel", asked["id"]).split() == [asked["id"], "cancelled"]
    brain.add(*({"id": user, "text": f"An otter for {user}", "scope": {"user_id": user}} for user in ("ana", "bo")))
    assert listed(service, status="cancelled", brain=brain.name) == [asked["id"]]
    again = cli("retry", asked["id"]).strip()
    assert cited(service.result(service.get(f"/v1/jobs/{again}"))) == ["ana"]
    assert problem(service.post(f"/v1/fleet/jobs/{again}/retry"))[:2] == (409, "job_state_conflict")


def test_a_recall_that_left_a_shared_run_can_be_retried_after_the_run_has_succeeded(service, brain, cli):
    with paused(service, "lexical"):
        left, stayed = (ok(brain.submit("otter", **LEXICAL)) for _ in range(2))
        cli("cancel", left["id"])
    assert service.ended(stayed)["status"] == "succeeded"
    assert service.result(service.get(f"/v1/jobs/{cli('retry', left['id']).strip()}"))["status"] == "no_match"


def test_a_result_is_sent_only_to_an_api_process_that_waits_for_it(stack, service, brain):
    with redis.Redis.from_url(stack.redis_url) as broker, broker.pubsub() as notices, ThreadPoolExecutor() as pool:
        notices.psubscribe(key("done:*"))
        assert notices.get_message(timeout=30)["type"] == "psubscribe"
        with paused(service, "lexical"):
            unwatched, watched = (ok(brain.submit("otter", **LEXICAL))["id"] for _ in range(2))
            waiting = pool.submit(service.get, f"/v1/jobs/{watched}?wait=30")
            wait_for(lambda: b"listeners" in broker.get(key(f"job:{watched}")))
        sent = decode_report(notices.get_message(timeout=30)["data"])
        assert job(service, unwatched)["status"] == "succeeded" and notices.get_message() is None
    assert (sent.id, json.loads(sent.result.body()) | {"cached": False}) == (watched, ok(waiting.result())["result"])


def test_a_job_whose_worker_keeps_dying_is_dead_with_its_cause_until_retried(stack, service, brain, cli):
    with paused(service, "ingest"), psycopg.connect(stack.database_url, autocommit=True) as database:
        write = ok(brain.post("sources", {"sources": [{"id": "cursed", "text": "A cursed lantern"}]}))
        # As its row stands after six steps that were claimed and never settled.
        database.execute("UPDATE jobs SET attempts = 6 WHERE id = %s", [write["id"]])
    assert service.ended(write)["error"]["code"] == "worker_lost"
    assert "Its worker died" in cli("dead")
    assert metrics(service)["recallq_dead_jobs",] == 1
    cli("dismiss", write["id"])
    assert listed(service, dead=True) == [] and listed(service, status="failed", kind="ingest") == [write["id"]]
    assert cli("retry", write["id"]).strip() == write["id"]
    service.result(service.get(f"/v1/jobs/{write['id']}"))
    assert cited(brain.recall("lantern", **LEXICAL)) == ["cursed"]


def test_a_claim_that_was_refused_to_its_caller_is_failed_but_not_dead(stack, service, brain):
    write = ok(brain.post("sources?wait=30", {"sources": [{"text": "A note"}]}))
    refusal = json.dumps({"title": "Conflict", "status": 409, "code": "claim_rejected", "detail": "It was rejected."})
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        failing = "UPDATE jobs SET status = 'failed', kind = %s, error = %s WHERE id = %s RETURNING dead"
        dead = [database.execute(failing, [kind, refusal, write["id"]]).fetchone()[0] for kind in ("files", "claim")]
    assert dead == [True, False]
    assert (listed(service, brain=brain.name, status="failed"), listed(service, dead=True)) == ([write["id"]], [])


def test_clearing_the_cache_is_audited_and_makes_the_next_recall_run(service, brain, cli):
    assert [brain.recall("moth", **LEXICAL)["cached"] for _ in range(2)] == [False, True]
    cli("clear-cache")
    assert not brain.recall("moth", **LEXICAL)["cached"]
    assert "cache.clear" in [entry["action"] for entry in ok(service.get("/v1/audit?limit=1000"))["items"]]


def test_metrics_and_activity_count_what_the_fleet_did(stack, service, brain):
    before, active = metrics(service), ok(service.get("/v1/fleet/activity"))["total"]
    brain.add({"id": "a/secret-name", "text": "Quinces"})
    ok(service.get(brain.url("sources", "a/secret-name")))
    for _ in range(3):
        brain.recall("quince", **LEXICAL)

    def rise(*series):
        return metrics(service).get(series, 0) - before.get(series, 0)

    assert (rise("recallq_recalls_total", "succeeded"), rise("recallq_cache_lookups_total", "hit")) == (3, 2)
    assert rise("recallq_recall_duration_seconds_count") == rise("recallq_stages_total", "lexical", "succeeded") == 1
    wait_for(lambda: rise("recallq_durable_jobs_total", "ingest", "succeeded") >= 1)
    wait_for(lambda: rise("recallq_http_responses_total", "/v1/brains/{brain}/sources/{id}", "200", "GET") == 1)
    assert not any(name in service.get("/metrics").text for name in (brain.name, "secret-name", "uince"))
    activity = ok(service.get("/v1/fleet/activity?minutes=60"))
    assert activity["total"]["cache_hits"] - active["cache_hits"] == 2
    assert sum(period["succeeded"] for period in activity["periods"]) == activity["total"]["succeeded"]
    assert 0 < activity["total"]["p50_ms"] <= activity["total"]["p95_ms"]


def test_each_job_ends_in_one_line_of_a_log_that_is_json_and_holds_no_text(stack, brain):
    write = ok(brain.post("sources?wait=30", {"sources": [{"text": "Zanzibar"}]}))
    ids = [write["id"], *(ok(brain.submit("zanzibar", wait=30))["id"] for _ in range(2))]
    wait_for(lambda: all(job_id in stack.log_text() for job_id in ids))
    lines = [json.loads(line) for line in stack.log_text().splitlines() if not line.startswith("== ")]
    ends = [[(x["kind"], x["status"], x["cached"]) for x in lines if x.get("job_id") == job_id] for job_id in ids]
    assert ends == [[("ingest", "succeeded", False)], [("recall", "succeeded", False)], [("recall", "succeeded", True)]]
    assert "anzibar" not in stack.log_text() and stack.token not in stack.log_text()


def test_only_a_fleet_admin_operates_and_the_metrics_token_only_scrapes(stack, service, brain):
    admin, prometheus = brain.as_token("admin").service, Service(stack.url, METRICS_TOKEN)
    paths = ok(service.get("/openapi.json"))["paths"]
    calls = [(method, path) for path, methods in paths.items() if path.startswith("/v1/fleet") for method in methods]
    assert len(calls) == 9
    for method, path in [*calls, ("get", "/metrics")]:
        assert admin.request(method, path.format(name="lexical", id="j_1"), json={}).status_code == 403, path
    assert (prometheus.get("/metrics").status_code, prometheus.get("/v1/fleet").status_code) == (200, 401)
    assert Service(stack.url, "wrong").get("/metrics").status_code == 401


def test_bad_orders_are_refused_with_the_cause(service, cli):
    assert problem(service.patch("/v1/fleet/queues/merge", json={"slots": 2})) == (422, "invalid", "slots")
    assert problem(service.patch("/v1/fleet/queues/graph", json={"slots": 0})) == (422, "invalid", "slots")
    assert problem(service.patch("/v1/fleet/queues/mail", json={"paused": True})) == (422, "invalid", "name")
    assert problem(service.patch("/v1/fleet/workers/nobody", json={}))[:2] == (404, "worker_not_found")
    assert problem(service.get("/v1/fleet/jobs?after=yesterday")) == (422, "invalid", "after")
    assert problem(service.post("/v1/fleet/jobs/r_nothing/retry"))[:2] == (404, "job_not_found")
    assert "fits several workers" in cli("drain", "@", code=2)
    assert "The workers are" in cli("drain", "nobody", code=5)


def test_celerys_inspect_and_flower_see_the_workers(stack, service):
    name, url, port = recall_worker(stack, service)["name"], broker_url(stack.redis_url), free_port()
    with Celery(broker=url) as celery:
        queues = celery.control.inspect([name], timeout=30).active_queues()[name]
    assert sorted(queue["name"] for queue in queues) == [key(f"queue:{name}") for name in ("graph", "lexical", "merge")]
    argv = [sys.executable, "-m", "celery", "--broker", url, "flower", f"--address={HOST}", f"--port={port}"]
    with subprocess.Popen(argv, env=stack.env | {"FLOWER_UNAUTHENTICATED_API": "1"}, cwd=stack.logs) as flower:

        def online():
            with suppress(httpx.TransportError), Service(f"http://{HOST}:{port}", "none") as page:
                return page.get("/api/workers?status=1").json().get(name)

        try:
            wait_for(online, "Flower to see the worker", interval=0.3)
        finally:
            flower.kill()


def test_sigterm_drains_a_worker(stack, service, brain, tmp_path):
    worker = stack.workers["recall"]
    with held(brain, tmp_path, 1) as [first]:
        wait_for(lambda: queue(service, "lexical")["slot_holders"])
        worker.send_signal(signal.SIGTERM)
        wait_for(lambda: recall_worker(stack, service)["state"] == "stopping")
        assert service.get("/readyz").status_code == 503 and worker.running
    wait_for(lambda: not worker.running)
    assert worker.exit_code == 0 and len(ok(service.get("/v1/fleet"))["workers"]) == 1
    with paused(service, "graph"):
        worker.start()
        assert service.ended(first)["status"] == "succeeded"
        assert queue(service, "graph")["workers"] == 0, "a new worker keeps off a paused queue"
    assert job(service, first["id"])["stages"][0]["attempts"] == 1


def test_a_recall_that_always_kills_its_worker_is_set_aside(stack, service, brain):
    poison, worker = ok(brain.submit("die now", channels=["lexical", "semantic"])), stack.workers["recall"]
    with redis.Redis.from_url(stack.redis_url) as broker:
        run = key("run:") + msgspec.msgpack.decode(broker.get(key(f"job:{poison['id']}")))["run"]
        for _ in range(3):
            wait_for(lambda: not worker.running)
            wait_for(lambda: job(service, poison["id"])["stages"][1]["status"] == "succeeded")
            # The lease is cut short, to spare the wait for it.
            state = msgspec.msgpack.decode(broker.hget(run, "state"))
            state["stages"][0]["lease"] = 0
            broker.hset(run, "state", msgspec.msgpack.encode(state))
            job(service, poison["id"])
            worker.start()
    ended = service.ended(poison)
    assert (ended["error"]["code"], ended["error"]["stage"]) == ("worker_lost", "lexical")
    assert brain.recall("anything", channels=["lexical", "semantic"])["status"] == "no_match" and worker.running


def test_metrics_report_an_outage_and_workers_return_with_their_orders(stack, service, brain, cli):
    cli("concurrency", recall_worker(stack, service)["name"], "5")
    stack.redis.stop()
    assert metrics(Service(stack.url, METRICS_TOKEN)) == {
        ("recallq_dependency_up", "postgresql"): 1,
        ("recallq_dependency_up", "redis"): 0,
    }
    stack.redis.start()
    stack.wait_until_ready()
    assert brain.recall("anything")["status"] == "no_match"
    assert recall_worker(stack, service)["concurrency"] == 5


def test_the_example_alerts_and_the_manual_name_the_metrics_that_there_are(service):
    root, exposed = Path(__file__).parents[2], service.get("/metrics").text
    families = set(re.findall(r"^# TYPE (\w+)", exposed, re.MULTILINE))
    alerted = set(re.findall(r"recallq_\w+", (root / "deploy/prometheus/alerts.yml").read_text()))
    assert {name.removesuffix("_bucket") for name in alerted} <= families
    assert set(re.findall(r"`(recallq_\w+)`", (root / "docs/operations.md").read_text())) == families
