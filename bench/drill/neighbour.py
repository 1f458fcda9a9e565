"""python -m bench.drill.neighbour [--items 8000] [--rounds 4] [--recalls 50]

A quiet brain's recalls and uploads, alone and beside a brain that asks for costly work as fast as it is answered.
"""

import argparse
import itertools
import secrets
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench.drill.ledger import gauge_name, gauge_text
from bench.speed.timing import Latency, seconds_of
from tests.service import Service, ok
from tests.stack import Stack

MOST_TIMES_SLOWER = 3
UPLOAD_SECONDS = 60
QUIET_SOURCES = 200
FRESH = {"Cache-Control": "no-cache"}
SPANNING = "<table>" + "<tr><td colspan=1000 rowspan=65534>a<td colspan=1000 rowspan=65534>b" * 100


def upload(brain, name, text):
    return brain.service.post(f"{brain.path}/files?wait={UPLOAD_SECONDS}", files=[("file", (name, text))])


def new_filter_keys(brain):
    where = {"$or": [{secrets.token_hex(4): 1} for _ in range(15)] + [{"batch": 1}]}
    return brain.submit("what does the gauge read?", where=where, wait=30)


def repetitive_text(brain):
    return brain.submit("no", collections=["shouting"], excerpts=True, deadline_seconds=3, headers=FRESH, wait=30)


def spanning_cells(brain):
    return upload(brain, f"{secrets.token_hex(4)}.html", SPANNING)


CALLERS = [new_filter_keys] * 12 + [repetitive_text] * 8 + [spanning_cells] * 4


def fill(quiet, noisy, items):
    texts = [gauge_text(gauge_name(n), 1) for n in range(QUIET_SOURCES)]
    quiet.add(*({"text": text} for text in texts))
    # Equal texts share a vector, which keeps the loading short.
    sources = [{"id": f"s{n}", "text": texts[n % 100], "metadata": {"batch": n % 50, "n": n}} for n in range(items)]
    for first in range(0, items, 1000):
        noisy.add(*sources[first : first + 1000])
    messages = [{"speaker": "user", "text": f"{n} " + "No! " * 340} for n in range(60)]
    noisy.add({"id": "chat", "collection": "shouting", "messages": messages})


@contextmanager
def noise(brain, outcomes):
    stopping = threading.Event()

    def call_again_and_again(call):
        while not stopping.is_set():
            job = ok(call(brain))
            outcomes.append(f"{call.__name__}: {job['error']['code'] if job['error'] else job['status']}")

    with ThreadPoolExecutor(len(CALLERS)) as pool:
        callers = [pool.submit(call_again_and_again, call) for call in CALLERS]
        try:
            time.sleep(1)
            yield
        finally:
            stopping.set()
    for caller in callers:
        caller.result()


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.drill.neighbour")
    parser.add_argument("--items", type=int, default=8000, help="in the noisy brain")
    parser.add_argument("--rounds", type=int, default=4, help="each is alone, and then beside the noise")
    parser.add_argument("--recalls", type=int, default=50, help="in each half of a round")
    options = parser.parse_args()
    recalls, uploads, unfinished, outcomes = {"alone": [], "beside": []}, {"alone": [], "beside": []}, [], []
    questions = (f"what does {gauge_name(n % QUIET_SOURCES)} read?" for n in itertools.count())

    def use(brain, side):
        for question in itertools.islice(questions, options.recalls):
            recalls[side].append(1000 * seconds_of(lambda asked=question: brain.recall(asked, headers=FRESH)))
        started = time.monotonic()
        job = ok(upload(brain, f"{secrets.token_hex(4)}.md", f"A note of {started}."))
        uploads[side].append(time.monotonic() - started)
        if job["status"] != "succeeded":
            unfinished.append(job["id"])

    with Stack() as stack, Service(stack.url, stack.token) as service, Service(stack.url, stack.token) as other:
        quiet, noisy = service.new_brain(), other.new_brain()
        fill(quiet, noisy, options.items)
        for question in itertools.islice(questions, 20):
            quiet.recall(question)
        for _ in range(options.rounds):
            use(quiet, "alone")
            with noise(noisy, outcomes):
                use(quiet, "beside")

    latency = {side: Latency.of(times) for side, times in recalls.items()}
    print("| The quiet brain | Recall p50 | Recall p95 | Slowest upload |\n|---|---|---|---|")
    for side, each in latency.items():
        print(f"| {side} | {each.p50:.0f} ms | {each.p95:.0f} ms | {max(uploads[side]):.1f} s |")
    ratio = latency["beside"].p95 / latency["alone"].p95
    print(f"\np95 is {ratio:.2f} times as long (at most {MOST_TIMES_SLOWER}). Unfinished uploads: {len(unfinished)}.")
    print(f"The noisy brain's jobs: {dict(Counter(outcomes))}")
    return int(ratio > MOST_TIMES_SLOWER or bool(unfinished))


if __name__ == "__main__":
    sys.exit(main())
