"""What a recall costs over the same pipeline with empty tasks, and where its CPU time goes."""

import sys
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
import psycopg

from bench.speed.figures import Figure, over
from bench.speed.systems import Json, Recallq
from bench.speed.texts import questions_of, sources_of
from bench.speed.timing import in_turns
from recallq_deploy.process import Command, Process
from recallq_deploy.services import LOCAL_WORKERS
from recallq_shared.jobs.queues import RECALL_QUEUES
from recallq_workers.embedding.local import LocalModel
from tests.stack import Stack, Worker

ROOT = Path(__file__).parents[2]
APART = [Worker(queue, (queue,)) for queue in RECALL_QUEUES]


def measure(data: Path) -> Iterator[Figure]:
    brains, questions = sources_of(data / "locomo"), questions_of(data / "locomo")
    together = [worker for worker in LOCAL_WORKERS if "ingest" not in worker.queues]
    with Stack() as full, Stack(workers=[], wait=False) as empty:
        ours, floor = Recallq(full.port, full.token), Recallq(empty.port, empty.token)
        with _empty_workers(empty, together):
            for brain, sources in brains.items():
                ours.load(brain, sources)
                floor.load(brain, [])
            sides = {"ours": ours.ask, "floor": floor.ask}
            in_turns(sides, questions[::40])
            latency = in_turns(sides, questions[1::2])
        yield over("locomo: uncached p50, against empty tasks", latency["ours"].p50, latency["floor"].p50, "ms")
        yield _cached(ours, questions[:20])

        # A process for each queue tells the stages' CPU time apart.
        for worker in full.workers.values():
            worker.stop()
        full.workers.clear()
        for worker in APART:
            full.add_worker(worker)
        full.wait_until_ready()
        spent = _cpu_of_a_recall(full, ours, questions)
        with _empty_workers(empty, APART):
            least = _cpu_of_a_recall(empty, floor, questions)
    least["semantic: worker"] += _embedding_ms(questions)
    for part in sorted(spent):
        yield over(f"CPU of a recall, {part}", spent[part], max(least[part], 0.01), "ms")
    yield over("CPU of a recall, in all", spent.total(), least.total(), "ms", "floor: empty tasks and one embedding")


def _cached(ours: Recallq, questions: Sequence[Json]) -> Figure:
    sides = {
        "cached": lambda question: ours.recall(question["brain"], question["query"], cache=True),
        "get": lambda question: ours.call("GET", f"/v1/brains/{question['brain']}"),
    }
    in_turns(sides, questions)
    latency = in_turns(sides, list(questions) * 30)
    return over("cached p50, against a GET of the brain", latency["cached"].p50, latency["get"].p50, "ms")


@contextmanager
def _empty_workers(stack: Stack, layout: Sequence[Worker]) -> Iterator[None]:
    for worker in layout:
        argv = [sys.executable, "-m", "bench.speed.empty_worker", ",".join(worker.queues)]
        stack.workers[worker.name] = Process(
            Command(worker.name, argv, stack.env | {"PYTHONPATH": str(ROOT)}), stack.logs
        )
        stack.workers[worker.name].start()
    try:
        stack.wait_until_ready()
        yield
    finally:
        while stack.workers:
            stack.workers.popitem()[1].stop()


def _cpu_of_a_recall(stack: Stack, system: Recallq, questions: Sequence[Json]) -> Counter[str]:
    for question in questions[::40]:
        system.ask(question)
    parts = {stack.api.pid: "API", stack.redis.pid: "Redis"}
    parts |= {process.pid: f"{name}: worker" for name, process in stack.workers.items()}
    with psycopg.connect(stack.database_url) as connection:
        for pid, name in connection.execute("SELECT pid, application_name FROM pg_stat_activity"):
            queue = name.removeprefix("recallq-")
            if queue in (*RECALL_QUEUES, "api"):
                parts[pid] = f"{'API' if queue == 'api' else queue}: PostgreSQL"
    before = _cpu_ms(parts)
    for question in questions:
        system.ask(question)
    spent: Counter[str] = Counter()
    for pid, milliseconds in _cpu_ms(parts).items():
        spent[parts[pid]] += (milliseconds - before[pid]) / len(questions)
    return spent


def _cpu_ms(pids: Collection[int]) -> dict[int, float]:
    """Of those that are still there: a pool closes a connection that it does not use."""
    return {p.pid: 1000 * sum(p.cpu_times()[:2]) for p in psutil.process_iter() if p.pid in pids}


def _embedding_ms(questions: Sequence[Json]) -> float:
    model = LocalModel()
    started = time.process_time()
    for question in questions:
        model.embed_query(question["query"])
    return 1000 * (time.process_time() - started) / len(questions)
