"""python -m bench.overload [--times 10] [--seconds 15]: one brain is sent many times what the fleet can serve.

The trial starts a stack of its own on loopback. It times a quiet brain alone, finds how many recalls a second the
fleet can serve, and then offers a multiple of that to a second brain, on a fixed schedule that waits for no answer.
Every query is new, so the cache serves none.
"""

import argparse
import asyncio
import itertools
import json
import random
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass, field

import psutil
import redis
import uvloop

from tests.service import Service
from tests.stack import HOST, Stack

SOURCES = 200
MAX_CONNECTIONS = 800
"""Under the usual limit of 1,024 open files. A request that finds them all in use is counted as not sent."""
SLOWDOWN_ALLOWED = 10
GROWTH_ALLOWED = 0.05
WORDS = ("vault", "kiln", "otter", "invoice", "roster", "ledger", "backup", "lantern", "harbour", "audit", "quince")


@dataclass
class Answers:
    outcomes: Counter[str] = field(default_factory=Counter)
    milliseconds: list[float] = field(default_factory=list)

    @property
    def p95(self):
        return statistics.quantiles(self.milliseconds, n=20)[-1]

    def __str__(self):
        timing = f"p50 {statistics.median(self.milliseconds):.0f} ms, p95 {self.p95:.0f} ms"
        return f"{timing}; " + ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.most_common())


class Caller:
    """HTTP by hand: a client library would take more of the machine than the refusals that it is here to cause."""

    def __init__(self, stack, brain):
        self._port, self._idle, self._open, self._numbers = stack.port, [], 0, itertools.count()
        self._random = random.Random(0)
        self._head = (
            f"POST {brain.path}/recalls?wait=60 HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {stack.token}"
        )

    async def recall(self, answers):
        started = time.perf_counter()
        outcome = await self._ask() if self._idle or self._open < MAX_CONNECTIONS else "not sent"
        answers.outcomes[outcome] += 1
        if outcome == "succeeded":
            answers.milliseconds.append(1000 * (time.perf_counter() - started))
        return outcome

    async def _ask(self):
        self._open += not self._idle
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(HOST, self._port)
        body = json.dumps({"query": f"{' '.join(self._random.sample(WORDS, 3))} {next(self._numbers)}"})
        writer.write(f"{self._head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        self._idle.append((reader, writer))
        status = head.split()[1].decode()
        if status == "429" and b"retry-after:" in head:
            return "refused with 429"
        return json.loads(reply)["status"] if status in ("200", "202") else f"answered {status}"


async def in_turn(caller, seconds, *, clients=1, pause=0.0):
    """Each client asks again once it has its answer."""
    answers, until = Answers(), time.monotonic() + seconds

    async def client():
        while time.monotonic() < until:
            await caller.recall(answers)
            await asyncio.sleep(pause)

    await asyncio.gather(*(client() for _ in range(clients)))
    return answers


async def on_schedule(caller, seconds, rate):
    answers, started = Answers(), time.monotonic()
    async with asyncio.TaskGroup() as calls:
        for number in range(round(seconds * rate)):
            if (early := started + number / rate - time.monotonic()) > 0:
                await asyncio.sleep(early)
            calls.create_task(caller.recall(answers))
    return answers


async def memory_after(stack, seconds):
    await asyncio.sleep(seconds)
    processes = {"API": stack.api} | {f"{name} worker": worker for name, worker in stack.workers.items()}
    with redis.Redis.from_url(stack.redis_url) as broker:
        stored = {"Redis": broker.info("memory")["used_memory"]}
    return {name: psutil.Process(process.pid).memory_info().rss for name, process in processes.items()} | stored


async def trial(stack, quiet, loud, times, seconds):
    """Prints what it finds, and returns the promises that were broken."""
    await in_turn(loud, 1, clients=8)
    await in_turn(quiet, 0.5)
    usual = await in_turn(quiet, 4, pause=0.02)
    started = time.monotonic()
    served = (await in_turn(loud, 4, clients=16)).outcomes["succeeded"] / (time.monotonic() - started)
    flood, beside, early, late = await asyncio.gather(
        on_schedule(loud, seconds, times * served),
        in_turn(quiet, seconds, pause=0.02),
        memory_after(stack, seconds / 3),
        memory_after(stack, seconds),
    )
    print(f"The fleet serves {served:.0f} recalls a second, and was offered {times * served:.0f} for {seconds:g} s.")
    print(f"Flooded brain: {flood}\nQuiet brain, alone: {usual}\nQuiet brain, beside the flood: {beside}")
    print(
        f"Its p95 is {beside.p95 / usual.p95:.1f} times the usual.\nMemory after a third of the flood, and at its end:"
    )
    for name in early:
        print(f"  {name}: {early[name] / 2**20:.0f} MiB, {late[name] / 2**20:.0f} MiB")
    # Redis keeps each served recall for 15 minutes, so it grows with what is served, whatever is offered.
    grown = [name for name in early if name != "Redis" and late[name] > (1 + GROWTH_ALLOWED) * early[name]]
    promises = {
        "the whole load was sent, and the excess got 429": set(flood.outcomes) == {"succeeded", "refused with 429"},
        "the quiet brain was always served": set(beside.outcomes) == {"succeeded"},
        f"its p95 stayed within {SLOWDOWN_ALLOWED} times the usual": beside.p95 <= SLOWDOWN_ALLOWED * usual.p95,
        "memory stayed flat": not grown,
    }
    return [promise for promise, kept in promises.items() if not kept]


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.overload")
    parser.add_argument("--times", type=float, default=10, help="the load, as a multiple of what the fleet can serve")
    parser.add_argument("--seconds", type=float, default=15, help="how long the flood lasts")
    options = parser.parse_args()
    texts = random.Random(0)
    with Stack() as stack, Service(stack.url, stack.token) as service:
        brains = [service.new_brain(), service.new_brain()]
        for brain in brains:
            brain.add(*({"text": " ".join(texts.choices(WORDS, k=12))} for _ in range(SOURCES)))
        broken = uvloop.run(trial(stack, *(Caller(stack, brain) for brain in brains), options.times, options.seconds))
    for promise in broken:
        print(f"NOT KEPT: {promise}")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
