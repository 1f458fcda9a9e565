"""python -m bench.drill.poison: a write and a recall that kill every worker that takes them, among sound ones.

The workers here are the real ones, but for a model that kills its own process when it reads one word.
"""

import os
import signal
import sys
import time
from dataclasses import replace

from bench.drill.ledger import Ledger, gauge_name, gauge_text
from bench.drill.traffic import BRAIN, ENDED, Traffic
from recallq_deploy.process import Process
from recallq_deploy.services import LOCAL_WORKERS, worker_command
from tests.service import ALL_USERS
from tests.stack import Stack

POISON = "Hemlock"
NEIGHBOUR = "/v1/brains/neighbour"


def run_mortal_worker():
    from recallq_deploy.__main__ import main
    from recallq_workers.embedding.local import LocalModel

    embed = LocalModel._embed

    def embed_or_die(self, prefix, text):
        if POISON in text:
            os.kill(os.getpid(), signal.SIGKILL)
        return embed(self, prefix, text)

    LocalModel._embed = embed_or_die
    main()


def mortal(worker, stack):
    command = worker_command(worker, stack.env)
    argv = [sys.executable, "-m", "bench.drill.poison", *command.argv[command.argv.index("worker") :]]
    return Process(replace(command, argv=argv), stack.logs)


def follow(traffic, workers, job):
    """Start each dead worker again until the job ends. Return the job, the deaths and the seconds."""
    started, deaths = time.monotonic(), 0
    while job["status"] not in ENDED and time.monotonic() - started < 300:
        time.sleep(0.2)
        for worker in workers:
            deaths += not worker.running
            worker.start()
        job = traffic.insist("GET", f"/v1/jobs/{job['id']}").json()
    return job, deaths, time.monotonic() - started


def submit_poison(traffic, workers, path, body):
    job, deaths, seconds = follow(traffic, workers, traffic.insist("POST", path, json=body).json())
    code = job["error"] and job["error"]["code"]
    print(f"{path}: {job['status']} with {code}, after {deaths} deaths and {seconds:.0f} s")
    if code != "worker_lost":
        traffic.ledger.violation("not set aside", path)


def main():
    ledger = Ledger()
    with Stack(workers=(), wait=False) as stack:
        workers = [mortal(worker, stack) for worker in LOCAL_WORKERS]
        try:
            for worker in workers:
                worker.start()
            stack.wait_until_ready()
            traffic = Traffic(stack, ledger)
            traffic.begin()
            with traffic.flowing(seed=1, rate=2):
                # A long, sound job of another brain is in hand whenever the poisoned one kills their worker.
                traffic.insist("PUT", NEIGHBOUR, json={})
                batch = [{"text": " ".join([gauge_text(gauge_name(n), 1)] * 5)} for n in range(200)]
                neighbour = traffic.insist("POST", f"{NEIGHBOUR}/sources", json={"sources": batch}).json()
                submit_poison(traffic, workers, f"{BRAIN}/sources", {"sources": [{"text": POISON, **ALL_USERS}]})
                if error := follow(traffic, workers, neighbour)[0]["error"]:
                    ledger.violation("sound job set aside", error)
                # In the other brain, an erasure could end it first.
                submit_poison(traffic, workers, f"{NEIGHBOUR}/recalls", {"query": POISON})
            traffic.settle()
        finally:
            for worker in workers:
                worker.kill()
    return ledger.report()


if __name__ == "__main__":
    sys.exit(run_mortal_worker() if sys.argv[1:] else main())
