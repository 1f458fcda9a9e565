"""What publishing code and recalling over it cost: `python -m bench.snapshots FOLDER...`, on a stack of its own.

The folders are published twice. The second time every vector is held already, which gives the time without embedding.
Then a symbol with 10,000 callers is asked about. Run it on an idle machine, or read the CPU times.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from recallq import Client
from recallq.code.snapshot import take_snapshot
from recallq.wire.code import NewSnapshot
from tests.stack import Stack

CALLERS = 10_000


def cpu_seconds() -> float:
    """Of this process and all under it: the API, the workers, PostgreSQL and Redis."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.monotonic(), cpu_seconds()
    yield
    print(f"{what}: {time.monotonic() - wall:.1f} s, {cpu_seconds() - cpu:.1f} s of CPU", flush=True)


def publish(client: Client, folders: list[Path], revision: str) -> None:
    for folder in folders:
        taken = take_snapshot(folder, folder.name, working_tree=True)
        made = client.publish(folder.name, taken.model_copy(update={"revision": revision}))
        print(f"  {folder.name}: {made.files:,} files, {made.symbols:,} symbols, {made.relations:,} relations")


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


def ask(client: Client, query: str) -> None:
    cpu, results = cpu_seconds(), [client.recall(query, cache=False) for _ in range(20)]
    each, result = (cpu_seconds() - cpu) / len(results), results[-1]
    neighbours = statistics.median(result.graph.neighbors or 0 for result in results)
    print(f"{query!r}: {1000 * each:.0f} ms of CPU, {neighbours:.0f} neighbours, partial: {result.coverage.reasons}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    with Stack() as stack, Client(stack.url, stack.token, timeout=None) as client:
        client.create_brain()
        with timed("With embedding"):
            publish(client, folders, "first")
        with timed("Without embedding"):
            publish(client, folders, "second")
        with timed("Verifying"):
            assert all(graph.usable for graph in client.verify_graphs().graphs)
        with timed("Rebuilding"):
            client.rebuild_graphs()
        crowded = client.for_brain("hub")
        crowded.create_brain()
        crowded.publish("hub", hub())
        ask(crowded, "what calls log_event?")


if __name__ == "__main__":
    main()
