"""A worker that has a whole run to itself reports its stages late."""

import re
import signal
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
import redis

from recallq_deploy.process import Process
from recallq_deploy.services import worker_command
from recallq_shared.jobs.queues import RECALL_QUEUES
from tests.service import Service, cited, ok
from tests.stack import Stack, Worker, wait_for

QUESTION = "who restored the mill"
FRESH = {"Cache-Control": "no-cache"}


@pytest.fixture(scope="module")
def gates(tmp_path_factory):
    return tmp_path_factory.mktemp("gates")


@pytest.fixture(scope="module")
def stack(gates):
    with Stack(env={"RECALLQ_LEASE_SECONDS": "3"}, workers=[Worker("ingest", ("ingest",))], wait=False) as running:
        command = worker_command(Worker("gated", RECALL_QUEUES), running.env)
        argv = [sys.executable, "-m", "tests.gated_worker", str(gates), *command.argv[command.argv.index("worker") :]]
        running.workers["gated"] = worker = Process(replace(command, argv=argv), running.logs)
        worker.start()
        try:
            running.wait_until_ready()
            yield running
        finally:
            worker.kill()


@pytest.fixture(scope="module")
def brain(stack):
    """Its worker answers from memory, and so takes no slot."""
    with Service(stack.url, stack.token) as service:
        brain = service.new_brain()
        brain.add({"id": "mill", "text": "The mill was restored by Petra Lindqvist."})
        brain.recall(QUESTION)
        yield brain


def submit(brain, **options):
    body = {"query": QUESTION, **options}
    return ok(brain.service.post(f"/v1/brains/{brain.name}/recalls", json=body, headers=FRESH))


def stages(brain, job):
    return {
        each["name"]: (each["status"], each["attempts"]) for each in brain.service.get(location(job)).json()["stages"]
    }


def location(job):
    return f"/v1/jobs/{job['id']}"


@contextmanager
def held_at(gates, brain, stage, then="", **options):
    (gates / stage).write_text(then)
    job, held = submit(brain, **options), gates / f"{stage}.held"
    wait_for(held.exists, interval=0.005)
    try:
        yield job
    finally:
        held.unlink()


def test_redis_is_given_no_output_but_the_last_and_yet_has_each_stages_times(stack, brain):
    with redis.Redis.from_url(stack.redis_url, protocol=2) as client, client.monitor() as monitor:
        # A renewal, once a second, may fall into any one of them.
        jobs = [brain.service.ended(submit(brain)) for _ in range(5)]
        client.echo("over")
        commands = []
        while (command := monitor.connection.read_response()).count(b'"over"') == 0:
            commands.append(command)
    ends = [command for command in commands if b'"finish"' in command]
    assert len(ends) == len(jobs)
    assert sum(b'"succeed"' in command for command in commands) < len(jobs)
    assert any(len(re.findall(rb'"(?:lexical|semantic|graph)" "[\d.]+" ""', command)) == 3 for command in ends)
    for job in jobs:
        lexical, semantic, graph, merge = job["stages"]
        assert {(each["status"], each["attempts"]) for each in job["stages"]} == {("succeeded", 1)}
        assert min(each["run_ms"] for each in job["stages"]) > 0
        ends = [each["queued_at_ms"] + each["queue_wait_ms"] + each["run_ms"] for each in (lexical, semantic, graph)]
        assert (graph["queued_at_ms"], merge["queued_at_ms"]) == pytest.approx((max(ends[:2]), ends[2]), abs=0.05)


@pytest.mark.parametrize(
    ("slow", "ended"),
    [("lexical", {"semantic"}), ("semantic", {"lexical"}), ("merge", {"lexical", "semantic", "graph"})],
)
def test_a_slow_stage_is_soon_shown_as_the_one_that_runs(gates, brain, slow, ended):
    with held_at(gates, brain, slow) as job:
        wait_for(lambda: {name for name, (status, _) in stages(brain, job).items() if status == "succeeded"} == ended)
        assert stages(brain, job)[slow] == ("running", 1)
    assert cited(brain.service.ended(job)["result"]) == ["mill"]


def test_a_stage_that_was_shown_as_running_is_reported_as_it_ends(gates, brain):
    """Otherwise a crash in the merge would be charged to the graph's budget."""
    (gates / "merge").touch()
    with held_at(gates, brain, "graph") as job:
        wait_for(lambda: stages(brain, job)["graph"] == ("running", 1))
    wait_for((gates / "merge.held").exists, interval=0.005)
    shown = stages(brain, job)
    (gates / "merge.held").unlink()
    assert (shown["graph"], shown["merge"]) == (("succeeded", 1), ("running", 1))
    assert cited(brain.service.ended(job)["result"]) == ["mill"]


@pytest.mark.parametrize("seconds", [0.5, 2.2])
def test_a_deadline_names_the_stage_that_was_running(gates, brain, seconds):
    with held_at(gates, brain, "merge", deadline_seconds=seconds) as job:
        error = brain.service.ended(job)["error"]
    assert (error["code"], error["stage"]) == ("deadline_exceeded", "merge")


@pytest.mark.parametrize("failing", ["lexical", "semantic", "graph", "merge"])
def test_only_the_stage_that_failed_is_run_again(gates, brain, failing):
    with held_at(gates, brain, failing, then="fail") as job:
        pass
    assert cited(brain.service.ended(job)["result"]) == ["mill"]
    assert {name: attempts for name, (_, attempts) in stages(brain, job).items() if attempts != 1} == {failing: 2}


def test_a_worker_that_was_frozen_cannot_end_a_run_that_has_gone_to_another_attempt(stack, gates, brain):
    worker = stack.workers["gated"]
    with held_at(gates, brain, "graph") as job:
        worker.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: ("queued", 1) in stages(brain, job).values())
            sent_again = {name for name, (status, _) in stages(brain, job).items() if status == "queued"}
        finally:
            worker.send_signal(signal.SIGCONT)
    assert cited(brain.service.ended(job)["result"]) == ["mill"]
    assert {name for name, (_, attempts) in stages(brain, job).items() if attempts == 2} == sent_again
