"""What runs out first as a fleet grows. Linux only.

    python -m bench.fleet DATA [--sizes 1 2 3] [--clients 32] [--seconds 15] [--brains 4] [--slots N]

A fleet of size N has N API processes and N pairs of recall workers, on one PostgreSQL and one Redis. The clients ask
uncached LoCoMo questions as text, each again as soon as it has its answer. For each kind of process, the table gives
its CPU for a recall, how busy its busiest process was, and so how many recalls a second one core of it could serve.
Redis has one core however large the fleet is. Long waits for a slot mean that the slots run out before any core does.
"""

import argparse
import itertools
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import psutil

from bench.live import cpu_ms
from bench.speed.systems import Json, Recallq
from bench.speed.texts import questions_of, sources_of
from bench.speed.timing import throughput
from recallq.wire.queues import CHANNEL_QUEUES
from recallq_deploy.services import LOCAL_WORKERS
from tests.stack import Stack, wait_for

WARM_UP_SECONDS = 5
PAIR = [worker for worker in LOCAL_WORKERS if "ingest" not in worker.queues]


class Fleet:
    def __init__(self, stack: Stack) -> None:
        self._stack, self._turns = stack, itertools.count()
        self.apis = [Recallq(stack.port, stack.token)]
        self.pids = {"workers": [stack.workers[worker.name].pid for worker in PAIR]}
        self.pids |= {"API": [stack.api.pid], "Redis": [stack.redis.pid], "PostgreSQL": [stack.postgres.pid]}
        self.waits: Counter[tuple[str, str]] = Counter()

    def grow_to(self, size: int) -> None:
        stack = self._stack
        while (number := len(self.apis) + 1) <= size:
            api, port = stack.add_api(f"api-{number}")
            self.apis.append(Recallq(port, stack.token))
            self.pids["API"].append(api.pid)
            for worker in PAIR:
                self.pids["workers"].append(stack.add_worker(replace(worker, name=f"{worker.name}.{number}")).pid)

        def serving() -> int:
            return sum(worker["state"] == "serving" for worker in self.apis[0].call("GET", "/v1/fleet")["workers"])

        wait_for(lambda: serving() == len(stack.workers), "the workers", timeout=180, interval=0.5)
        wait_for(lambda: all(api.answers("/readyz") for api in self.apis), "the API processes", interval=0.5)

    def ask(self, question: Json) -> None:
        api = self.apis[next(self._turns) % len(self.apis)]
        for stage in api.recall(question["brain"], question["query"], format="text")["stages"]:
            self.waits.update({(kind, stage["name"]): stage[f"{kind}_wait_ms"] for kind in ("queue", "slot")})

    def cpu(self) -> dict[int, float]:
        return {pid: cpu_ms(pid) for pids in self.pids.values() for pid in pids}


def measure(fleet: Fleet, questions: list[Json], clients: int, seconds: float) -> None:
    throughput(fleet.ask, questions, clients, WARM_UP_SECONDS)
    fleet.waits.clear()
    psutil.cpu_percent()
    before, started = fleet.cpu(), time.perf_counter()
    rate, failed = throughput(fleet.ask, questions, clients, seconds)
    elapsed, after, busy = time.perf_counter() - started, fleet.cpu(), psutil.cpu_percent()
    recalls = rate * elapsed
    print(f"\nSize {len(fleet.apis)}: {rate:.0f} recalls a second, and {failed} refused or failed.")
    print(f"The machine's {psutil.cpu_count()} cores were {busy:.0f}% busy.")
    print(f"{'':<12}{'ms a recall':>12}{'busiest':>10}{'a second on a core':>20}")
    for name, pids in fleet.pids.items():
        spent = [after[pid] - before[pid] for pid in pids]
        each = sum(spent) / recalls
        print(f"{name:<12}{each:12.2f}{max(spent) / elapsed / 1000:10.0%}{1000 / each:20,.0f}")
    for kind in ("queue", "slot"):
        means = (f"{stage} {ms / recalls:.1f}" for (its_kind, stage), ms in fleet.waits.items() if its_kind == kind)
        print(f"Mean {kind} wait in ms: {', '.join(means)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds the data set `locomo`")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=15, help="for each size")
    parser.add_argument("--brains", type=int, default=4)
    parser.add_argument("--slots", type=int, help="for each channel, instead of the defaults")
    args = parser.parse_args()
    brains = dict(itertools.islice(sources_of(args.data / "locomo").items(), args.brains))
    questions = [each for each in questions_of(args.data / "locomo") if each["brain"] in brains]
    random.Random(0).shuffle(questions)
    with Stack() as stack:
        fleet = Fleet(stack)
        for brain, sources in brains.items():
            fleet.apis[0].load(brain, sources)
        for queue in CHANNEL_QUEUES if args.slots else ():
            fleet.apis[0].call("PATCH", f"/v1/fleet/queues/{queue}", {"slots": args.slots})
        for size in sorted(args.sizes):
            fleet.grow_to(size)
            measure(fleet, questions, args.clients, args.seconds)


if __name__ == "__main__":
    main()
