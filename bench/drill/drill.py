"""Runs the faults under traffic, then audits what is left."""

import random
import time
from collections import defaultdict
from dataclasses import dataclass, field

from bench.drill.aim import Aim
from bench.drill.fleet import running_fleet
from bench.drill.ledger import Ledger, gauge_text
from bench.drill.traffic import BRAIN, RECALL_DEADLINE
from tests.stack import wait_for

_GIVE_UP_AFTER = 120


@dataclass
class Outcome:
    ledger: Ledger = field(default_factory=Ledger)
    recoveries: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """For each fault, the seconds from removing its cause until a new source had been written and recalled."""
    refusals: list[float] = field(default_factory=list)
    """The seconds that each 503 took while a dependency was down."""
    logs: str = ""


def shuffled_rounds(faults, count, seed):
    """Every fault once, in a random order, again and again."""
    chance, plan = random.Random(seed), []
    while len(plan) < count:
        plan += chance.sample(faults, len(faults))
    return plan[:count]


def run(plan, *, seed, rate, on_fault=lambda fault, recovery, outcome: None):
    outcome, chance = Outcome(), random.Random(seed)
    with running_fleet(outcome.ledger, across_hosts=any(fault.across_hosts for fault in plan)) as fleet:
        traffic, aim = fleet.traffic, Aim(fleet.stack)
        traffic.begin()
        try:
            with traffic.flowing(seed, rate):
                for fault in plan:
                    time.sleep(chance.uniform(0.2, 0.8))
                    traffic.surging.set()
                    if not fault.queue:
                        time.sleep(chance.uniform(0.05, 0.2))
                    elif aim.freeze_at_work(fault.queue):
                        outcome.ledger.count("workers struck with a task in hand")
                    with fault.during(fleet):
                        traffic.surging.clear()
                        if fault.dependency_down:
                            _expect_refusals(traffic, outcome)
                        time.sleep(chance.uniform(0, fault.longest))
                        returned = time.monotonic()
                    _prove_service(fleet)
                    outcome.recoveries[fault.name].append(time.monotonic() - returned)
                    on_fault(fault, outcome.recoveries[fault.name][-1], outcome)
            _audit(traffic, aim)
        except TimeoutError as error:
            outcome.ledger.violation("service not back", str(error))
        outcome.logs = fleet.stack.log_text()
    return outcome


def _prove_service(fleet):
    """Return once a source written now has come back through every channel."""
    traffic = fleet.traffic
    _revive(fleet)
    name = traffic.new_name()
    traffic.write(name, wait=5)
    wait_for(lambda: name in traffic.ledger.promises().searchable, f"{name} to be indexed", _GIVE_UP_AFTER)

    def recalled():
        _revive(fleet)
        job = traffic.recall(name, wait=RECALL_DEADLINE, cached=False)
        return job and job["status"] == "succeeded"

    wait_for(recalled, f"{name} to be recalled", _GIVE_UP_AFTER, interval=0.1)


def _revive(fleet):
    """One process's fault must not end another. If it has, go on, so that one run can show more than one thing."""
    for process in (fleet.stack.api, *fleet.stack.workers.values()):
        if not process.running:
            fleet.traffic.ledger.violation("died by itself", f"{process.name}: {process.log_tail(3)}")
            process.start()


def _expect_refusals(traffic, outcome):
    for method, path, body in [("POST", f"{BRAIN}/recalls?wait=10", {"query": "anything"}), ("GET", "/readyz", None)]:
        started = time.monotonic()
        response = traffic.request(method, path, json=body)
        outcome.refusals.append(time.monotonic() - started)
        if response is None or response.status_code != 503:
            outcome.ledger.violation("no 503", f"{method} {path}: {response}")


def _audit(traffic, aim):
    ledger = traffic.ledger
    try:
        traffic.settle()
    except TimeoutError:
        for followed in traffic.unfinished:
            ledger.violation("job without an end", followed.id)

    for name, revision in ledger.acknowledged.items():
        job = traffic.recall(name, wait=RECALL_DEADLINE, cached=False, limit=2)
        items = job["result"]["context"]["items"] if job and job["result"] else []
        if gauge_text(name, revision) not in [item["text"] for item in items]:
            ledger.violation("source lost", f"{name} {revision} is not recalled at the end")
    status = traffic.insist("GET", f"{BRAIN}/status").json()
    if not status["sources"] == status["fragments"] == len(ledger.acknowledged):
        kind = "source lost" if status["sources"] < len(ledger.acknowledged) else "source doubled"
        ledger.violation(kind, f"{len(ledger.acknowledged)} were acknowledged, and the brain has {status}")
    ledger.counts["sources audited"] = len(ledger.acknowledged)

    try:
        wait_for(lambda: not aim.still_held(), timeout=RECALL_DEADLINE + 1, interval=0.5)
    except TimeoutError:
        ledger.violation("slot leaked", ", ".join(aim.still_held()))
