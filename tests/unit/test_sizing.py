import pytest

from recallq.wire.queues import QUEUES
from recallq_deploy.sizing import GIB, Machine, this_machine, workers_for

ONE_PAIR = ["recall", "recall-2", "ingest"]


@pytest.mark.parametrize(
    ("cores", "gib", "names"),
    [
        (1, 16, ["recall", "ingest"]),
        (8, 1, ["recall", "ingest"]),
        (2, 2, ONE_PAIR),
        (4, 64, ONE_PAIR),
        (16, 4, ONE_PAIR),
        (8, 16, ["recall", "recall-2", "recall-3", "recall-4", "ingest"]),
        (96, 512, ["recall", "recall-2", "recall-3", "recall-4", "recall-5", "recall-6", "ingest"]),
    ],
)
def test_the_scarcer_of_cores_and_memory_decides_how_many_workers_serve_the_queues(cores, gib, names):
    workers = workers_for(Machine(cores, gib * GIB))
    assert [worker.name for worker in workers] == names
    assert {queue for worker in workers for queue in worker.queues} == set(QUEUES)
    assert [worker.queues for worker in workers if "ingest" in worker.queues] == [("ingest",)]


def test_a_containers_limits_count_and_absent_ones_do_not(tmp_path):
    whole = this_machine(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert this_machine(tmp_path) == whole
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text(f"{GIB // 2}\n")
    assert this_machine(tmp_path) == Machine(1, GIB // 2)
