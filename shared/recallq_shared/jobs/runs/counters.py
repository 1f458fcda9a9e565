"""What the fleet has done, counted in Redis. A name is its parts with colons between, as in `jobs:failed`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import ceil, inf
from typing import Self

import msgspec

from recallq_shared.jobs.broker import Script, async_client, key

KEY = key("metrics")
PERIOD_SECONDS = 10
LATENCY_BOUNDS_MS = (1, 2.5, 5, 10, 15, 25, 40, 60, 100, 150, 250, 500, 1000, 2500, 5000, 10000, 30000, 90000, inf)
BUCKET_GROWTH = 1.04
"""Each bucket for percentiles ends this many times later than the one before."""

_update = Script(__file__, "observe", "counters")


class Counts(Counter[str]):
    @classmethod
    def from_redis(cls, stored: Mapping[bytes, bytes]) -> Self:
        return cls({name.decode(): int(count) for name, count in stored.items()})

    @classmethod
    def summed(cls, several: Iterable["Counts"]) -> Self:
        total = cls()
        for counts in several:
            total.update(counts)
        return total

    def under(self, first: str) -> dict[tuple[str, ...], int]:
        """The counts whose names have this first part, by their other parts."""
        named = ((name.split(":"), count) for name, count in self.items())
        return {tuple(parts[1:]): count for parts, count in named if parts[0] == first}

    def latencies(self) -> list[tuple[float, int]]:
        """The latency histogram: each bucket's upper bound, with the number of recalls in that bucket alone."""
        return [(bound, self[f"latency:{bound}"]) for bound in LATENCY_BOUNDS_MS]

    def latency_ms(self, quantile: float) -> float | None:
        """The time of the recall of that rank, to within 2%. Only periods have these buckets, and totals do not."""
        buckets = sorted((int(number), count) for (number,), count in self.under("took").items())
        rank = ceil(quantile * sum(count for _, count in buckets))
        for number, count in buckets:
            if (rank := rank - count) <= 0:
                return float(round(BUCKET_GROWTH ** (number - 0.5), 2))
        return None


def add(counts: Mapping[str, int]) -> None:
    """Add to some counters. Recalls are not counted here, but by `observe.lua` as they end."""
    _update(msgspec.json.encode(dict(counts)))


async def add_one(name: str) -> None:
    await _update.run(msgspec.json.encode({name: 1}))


async def totals() -> Counts:
    await _update.run()
    return Counts.from_redis(await async_client().hgetall(KEY))  # type: ignore[arg-type]


async def periods(starts: Iterable[int]) -> list[Counts]:
    """The counts of the periods that begin at these seconds, within the last hour."""
    await _update.run()
    pipeline = async_client().pipeline(transaction=False)
    for start in starts:
        pipeline.hgetall(f"{KEY}:{start}")
    return [Counts.from_redis(stored) for stored in await pipeline.execute()]
