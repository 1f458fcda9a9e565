"""python -m bench.live_cache [--users 40] [--rounds 3]

How often a repeated question is answered from the cache, and how many polled recalls fail, in one brain where other
users append all the while and a source expires each second.
"""

import argparse
import itertools
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta

from tests.service import Service, ok
from tests.stack import Stack

QUESTION = "what do I drink?"


def keep_writing(brain, stop, counts):
    for turn in itertools.count():
        if stop.wait(0.2):
            return
        labels = {"scope": {"user_id": f"writer-{turn % 20}"}}
        ok(brain.post(f"sources/chat-writer-{turn % 20}/messages", {"messages": [{"text": f"Cup {turn}."}]} | labels))
        counts["writes by others"] += 1
        if turn % 5 == 0:
            soon = (datetime.now(UTC) + timedelta(seconds=3)).isoformat()
            expiring = {"text": "I drink rum.", "expires_at": soon} | labels
            counts["expiring sources"] += brain.post("sources", {"sources": [expiring]}).is_success


def measure(brain, users, rounds):
    scopes = [{"user_id": f"user-{number}"} for number in range(users)]
    brain.add(*({"messages": [{"text": f"I drink tea number {n}."}], "scope": s} for n, s in enumerate(scopes)))
    counts, stop, jobs = Counter(), threading.Event(), []
    writer = threading.Thread(target=keep_writing, args=(brain, stop, counts))
    writer.start()
    try:
        for repeat, scope in itertools.product(range(rounds + 1), scopes):
            jobs.append(brain.service.ended(ok(brain.submit(QUESTION, wait=30, scope=scope))))
            if repeat:
                counts["repeats"] += 1
                counts["repeats from the cache"] += jobs[-1]["result"]["cached"]
            stop.wait(0.1)
        counts.update(f"polled later: {ok(brain.service.get('/v1/jobs/' + job['id']))['status']}" for job in jobs)
    finally:
        stop.set()
        writer.join()
    return counts


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.live_cache")
    parser.add_argument("--users", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with Stack() as stack, Service(stack.url, stack.token) as service:
        for what, count in sorted(measure(service.new_brain(), options.users, options.rounds).items()):
            print(f"{what}: {count}")


if __name__ == "__main__":
    main()
