"""A queue is named once. These say what else must follow when one is added."""

import subprocess
import sys

import yaml

from recallq.wire.queues import CHANNEL_QUEUES, QUEUES
from recallq_deploy.services import LOCAL_WORKERS
from recallq_shared.jobs.broker import key
from recallq_shared.jobs.queues import SPECS, Controls, controls_of
from recallq_shared.jobs.runs.upkeep import RECALL_BACKLOG
from recallq_workers.jobs.sweeps import BACKLOG
from recallq_workers.jobs.vector_index import MAX_MEMORY_MB


def test_each_queue_has_a_spec_and_only_channels_have_slots():
    assert tuple(SPECS) == QUEUES
    assert tuple(queue for queue, spec in SPECS.items() if spec.slots) == CHANNEL_QUEUES


def test_a_queue_with_no_row_has_its_defaults_and_an_unknown_row_is_ignored():
    controls = controls_of([("lexical", 9, True), ("of_a_later_release", None, False)])
    assert tuple(controls) == QUEUES
    assert (controls["lexical"], controls["graph"]) == (Controls(9, True), Controls(2, False))


def test_the_local_stack_serves_every_queue():
    assert {queue for worker in LOCAL_WORKERS for queue in worker.queues} == set(QUEUES)


def test_compose_has_a_worker_for_every_queue(pytestconfig):
    services = yaml.safe_load((pytestconfig.rootpath / "docker-compose.yml").read_text())["services"]
    commands = [service["command"] for service in services.values()]
    assert {command[2] for command in commands if command[0] == "worker"} == set(QUEUES)


def test_kubernetes_runs_and_scales_a_worker_for_every_queue(pytestconfig):
    objects = list(yaml.safe_load_all((pytestconfig.rootpath / "deploy/kubernetes/workers.yaml").read_text()))
    served = {
        each["metadata"]["name"]: each["spec"]["template"]["spec"]["containers"][0]["args"][2]
        for each in objects
        if each["kind"] == "Deployment"
    }
    scaled = {
        each["spec"]["scaleTargetRef"]["name"]: [one["metadata"]["listName"] for one in each["spec"]["triggers"]]
        for each in objects
        if each["kind"] == "ScaledObject"
    }
    assert served == {f"recallq-{queue}": queue for queue in QUEUES}
    assert scaled == {
        name: [key(f"queue:{queue}"), BACKLOG if queue == "ingest" else RECALL_BACKLOG]
        for name, queue in served.items()
    }


def test_compose_gives_postgres_more_shared_memory_than_an_index_build_asks_for(pytestconfig):
    services = yaml.safe_load((pytestconfig.rootpath / "docker-compose.yml").read_text())["services"]
    assert int(services["postgres"]["shm_size"].removesuffix("gb")) * 1024 > MAX_MEMORY_MB


def test_a_worker_can_still_limit_openblas_to_one_thread_when_it_starts():
    """OpenBLAS reads its setting only when NumPy is first imported."""
    program = "import sys, recallq.cli, recallq_deploy.__main__; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
