"""Whether ingestion yields to recalls, and still gets its share beside other programs: `python -m bench.priority`.

Both are times by the clock, with the default model, so run it on an idle machine. The sides of each take turns.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial

from bench.ingestion import prose
from bench.speed.timing import seconds_of
from tests.service import Brain, Service, ok
from tests.stack import Stack, wait_for

RECALLS_A_ROUND = 50
PAUSE_SECONDS = 0.15
"""Between recalls, so that a round meets both the indexing of a load's words and their embedding."""
_chance = random.Random(0)


def documents(kilobytes: int) -> list[dict[str, str]]:
    return [{"text": prose(_chance, 1000)} for _ in range(kilobytes)]


@contextmanager
def busy_programs() -> Iterator[None]:
    """One for each core, at the usual priority."""
    with ExitStack() as running:
        for _ in range(os.cpu_count() or 1):
            program = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            running.callback(program.kill)
        yield


@contextmanager
def bulk_load(brain: Brain) -> Iterator[None]:
    """2 MB into the brain that is asked. What is left of it afterwards is cancelled."""
    long_documents = [{"text": prose(_chance, 4000)} for _ in range(500)]
    path = f"/v1/jobs/{ok(brain.post('sources', {'sources': long_documents}))['id']}"
    yield
    assert ok(brain.service.delete(path))["status"] == "cancelled", "The load ended before the recalls did."
    wait_for(lambda: not any(worker["busy"] for worker in ok(brain.service.get("/v1/fleet"))["workers"]), interval=1)


def in_turns(
    rounds: int, measure: Callable[[], list[float]], disturbance: Callable[[], AbstractContextManager[None]]
) -> tuple[list[float], list[float]]:
    idle, disturbed = [], []
    for _ in range(rounds):
        idle += measure()
        with disturbance():
            disturbed += measure()
    return idle, disturbed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with Stack() as stack, Service(stack.url, stack.token) as service:
        brain = service.new_brain()

        def ingest() -> list[float]:
            return [seconds_of(partial(brain.add, *documents(70)))]

        def recall() -> list[float]:
            times = []
            for _ in range(RECALLS_A_ROUND):
                time.sleep(PAUSE_SECONDS)
                times.append(seconds_of(partial(brain.recall, prose(_chance, 60))))
            return times

        ingest()
        idle, busy = map(statistics.median, in_turns(rounds, ingest, busy_programs))
        print(f"70 KB until searchable: {idle:.1f} s idle, {busy:.1f} s beside busy programs: {busy / idle:.1f} times")
        recall()
        times = in_turns(rounds, recall, lambda: bulk_load(brain))
        idle, busy = (1000 * statistics.quantiles(side, n=20)[-1] for side in times)
        print(f"A recall's p95: {idle:.0f} ms idle, {busy:.0f} ms during a bulk load: {busy / idle:.2f} times")


if __name__ == "__main__":
    main()
