"""What publishing code and recalling over it cost: `python -m bench.snapshots FOLDER...`, on a stack of its own.

Embedding is set aside: this process does the ingest worker's steps itself, with random vectors in place of the model's.
Then a symbol with 10,000 callers is asked about. Run it on an idle machine, or read the CPU times.
"""

import argparse
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from bench.cpu import cpu_seconds
from recallq import Client
from recallq.code.snapshot import take_snapshot
from recallq.wire.base import Reply
from recallq.wire.code import NewSnapshot, Snapshot
from recallq.wire.graphs import Graphs
from recallq_deploy.services import LOCAL_WORKERS
from recallq_shared.storage.brains import Space
from recallq_shared.storage.database import primary
from recallq_workers import embedding
from recallq_workers.embedding import halfvec  # noqa: F401  A connection knows only the adapters loaded before it.
from recallq_workers.jobs.scheduler import Scheduler
from tests.stack import Stack, wait_for

CALLERS = 10_000


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.monotonic(), cpu_seconds()
    yield
    print(f"{what}: {time.monotonic() - wall:.1f} s, {cpu_seconds() - cpu:.1f} s of CPU", flush=True)


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def random_vectors(space: Space, texts: list[str]) -> np.ndarray:
    vectors = np.random.default_rng(0).normal(size=(len(texts), space.dimension)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def work(client: Client, *path: str, body: object, result: type[Reply]) -> Any:
    job = client._submit(client._path(*path), result, body=body)
    scheduler = Scheduler(
        SimpleNamespace(renewing=lambda renew: nullcontext(), takes_tasks=lambda queue: True, concurrency=1)
    )
    while client.status().background.keys() - {"drop_generations", "index_vectors"}:
        for _ in range(10):
            scheduler.take_step()
            scheduler.finish()
    return client._finish(job)


def publish(client: Client, name: str, snapshot: NewSnapshot) -> None:
    made = work(client, "repositories", name, "snapshots", body=snapshot, result=Snapshot)
    print(f"  {name}: {made.files:,} files, {made.symbols:,} symbols, {made.relations:,} relations")


def hub() -> NewSnapshot:
    def symbol(name: str, line: int, *relations: dict) -> dict:
        return {"name": name, "kind": "function", "lines": (line, line), "relations": relations}

    def file(number: int) -> dict:
        lines = range(1, 101)
        calls = [{"relation": "calls", "line": line, "path": "log.py", "symbol": "log_event"} for line in lines]
        symbols = [symbol(f"f{line}", line, calls[line - 1]) for line in lines]
        return {"path": f"{number}.py", "text": "log_event()\n" * len(lines), "symbols": symbols}

    called = {"path": "log.py", "text": "def log_event(): ...", "symbols": [symbol("log_event", 1)]}
    return NewSnapshot(revision="v1", files=[called, *map(file, range(CALLERS // 100))])


def ask(client: Client, query: str, times: int = 20) -> None:
    channels = ["exact", "lexical", "graph"]
    result, cpu = client.recall(query, channels=channels), cpu_seconds()
    for _ in range(times):
        client.recall(query, channels=channels, cache=False)
    each = 1000 * (cpu_seconds() - cpu) / times
    print(
        f"{query!r}: {each:.0f} ms of CPU, {result.graph.neighbors} neighbours, {result.coverage.reasons}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--ask", default="who calls retry_over_time?", help="a question about the folders")
    arguments = parser.parse_args()
    recalls_only = [worker for worker in LOCAL_WORKERS if "ingest" not in worker.queues]
    with Stack(workers=recalls_only, wait=False) as stack, Client(stack.url, stack.token) as client:
        os.environ.update(stack.env)
        embedding.embed_passages = random_vectors
        wait_for(lambda: listens(stack.port), "the API", timeout=180)
        client.create_brain()
        with timed("Reading and publishing"):
            for folder in arguments.folders:
                publish(client, folder.name, take_snapshot(folder, folder.name, working_tree=True))
        ask(client, arguments.ask)
        crowded = client.for_brain("hub")
        crowded.create_brain()
        publish(crowded, "hub", hub())
        ask(crowded, "what calls log_event?")
        with timed("Verifying"):
            assert all(graph.usable for graph in work(client, "graphs", "verifications", body={}, result=Graphs).graphs)
        with timed("Rebuilding"):
            work(client, "graphs", "rebuilds", body={}, result=Graphs)
        primary().close()


if __name__ == "__main__":
    main()
