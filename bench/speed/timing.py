"""Timing calls: in turns, so that whatever disturbs the machine disturbs every side alike, and under load."""

import itertools
import statistics
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Q = TypeVar("Q")


@dataclass(frozen=True)
class Latency:
    p50: float
    p95: float

    @classmethod
    def of(cls, milliseconds: Sequence[float]) -> "Latency":
        return cls(statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1])


def seconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def in_turns(sides: Mapping[str, Callable[[Q], object]], questions: Sequence[Q], block: int = 10) -> dict[str, Latency]:
    """One client. Each side answers a block of the questions, then the next side does."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for start in range(0, len(questions), block):
        for name, ask in sides.items():
            for question in questions[start : start + block]:
                started = time.perf_counter()
                ask(question)
                times[name].append(1000 * (time.perf_counter() - started))
    return {name: Latency.of(values) for name, values in times.items()}


def throughput(ask: Callable[[Q], object], questions: Sequence[Q], clients: int, seconds: float) -> tuple[float, int]:
    """Answers a second, and how many calls failed. Each client asks again as soon as it has its answer."""
    upcoming, lock = itertools.cycle(questions), threading.Lock()
    started = time.perf_counter()

    def client(_: int) -> tuple[int, int]:
        answered = failed = 0
        while time.perf_counter() - started < seconds:
            with lock:
                question = next(upcoming)
            try:
                ask(question)
                answered += 1
            except (OSError, RuntimeError):
                failed += 1
        return answered, failed

    with ThreadPoolExecutor(clients) as pool:
        answered, failed = map(sum, zip(*pool.map(client, range(clients)), strict=True))
    return answered / (time.perf_counter() - started), failed
