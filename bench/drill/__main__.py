"""python -m bench.drill [--faults 200] [--seed 1] [--rate 4] [--only WORDS] [--logs FILE]"""

import argparse
import os
import signal
import statistics
import sys
from pathlib import Path

from bench.drill.drill import run, shuffled_rounds
from bench.drill.faults import FAULTS

BACK_WITHIN = 15
REFUSED_WITHIN = 10


def until_interrupted(plan):
    """The first Ctrl-C skips to the audit, so that a run that is cut short still counts. The second ends it."""
    signal.signal(signal.SIGINT, lambda *_: (plan.clear(), signal.signal(signal.SIGINT, signal.default_int_handler)))
    return plan


def show_progress(fault, recovery, outcome):
    done = sum(map(len, outcome.recoveries.values()))
    broken = {kind: len(details) for kind, details in outcome.ledger.violations.copy().items()}
    load = f"load average {os.getloadavg()[0]:.1f}"
    print(f"{done:4} {fault.name}: back after {recovery:.1f} s; {load}; violations: {broken or 0}", file=sys.stderr)


def show(outcome):
    print("| Fault | Times | Median seconds until back | Longest |\n|---|---|---|---|")
    for name, seconds in sorted(outcome.recoveries.items()):
        print(f"| {name} | {len(seconds)} | {statistics.median(seconds):.1f} | {max(seconds):.1f} |")
    if refusals := outcome.refusals:
        print(f"\n{len(refusals)} 503s: median {statistics.median(refusals):.2f} s, longest {max(refusals):.2f} s")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.drill")
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=4, help="recalls a second; half as many writes")
    parser.add_argument("--only", default="", help="only the faults with these words in their name")
    parser.add_argument("--logs", type=Path, help="write the logs of the API and the workers here")
    options = parser.parse_args()
    faults = [fault for fault in FAULTS if options.only in fault.name]
    if not faults:
        parser.error(f"--only matches none of: {'; '.join(fault.name for fault in FAULTS)}")
    for fault in [fault for fault in faults if fault.why_impossible()]:
        print(f"Left out: {fault.name}. {fault.why_impossible()}", file=sys.stderr)
        faults.remove(fault)
    if not faults:
        sys.exit("None of these faults can be made here.")
    plan = until_interrupted(shuffled_rounds(faults, options.faults, options.seed))
    outcome = run(plan, seed=options.seed, rate=options.rate, on_fault=show_progress)
    for name, seconds in outcome.recoveries.items():
        for slow in (second for second in seconds if second > BACK_WITHIN):
            outcome.ledger.violation(f"not back within {BACK_WITHIN} s", f"{name}: {slow:.1f} s")
    for slow in (second for second in outcome.refusals if second > REFUSED_WITHIN):
        outcome.ledger.violation(f"no 503 within {REFUSED_WITHIN} s", f"{slow:.1f} s")
    if options.logs:
        options.logs.write_text(outcome.logs)
    show(outcome)
    return outcome.ledger.report()


if __name__ == "__main__":
    sys.exit(main())
