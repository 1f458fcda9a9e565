"""Throughput, latency and cache hits over the last minutes."""

import math

from recallq.wire.fleet import Activity, Period, QueueActivity
from recallq_api.fleet.overview import moment
from recallq_shared.jobs.broker import async_client
from recallq_shared.jobs.queues import RECALL_QUEUES
from recallq_shared.jobs.runs import counters
from recallq_shared.jobs.runs.counters import PERIOD_SECONDS, Counts

MAX_PERIODS = 120


async def activity(minutes: int) -> Activity:
    seconds, microseconds = await async_client().time()
    now = seconds + microseconds / 1e6
    merged = math.ceil(minutes * 60 / PERIOD_SECONDS / MAX_PERIODS)
    step = merged * PERIOD_SECONDS
    first = seconds // step * step - minutes * 60 // step * step
    counted = await counters.periods(range(first, seconds + 1, PERIOD_SECONDS))
    periods = [
        _period(counted[index * merged : (index + 1) * merged], start, min(step, now - start))
        for index, start in enumerate(range(first, seconds + 1, step))
    ]
    total = Counts.summed(counted)
    queues = [_queue(total, name) for name in RECALL_QUEUES]
    return Activity(total=_period(counted, first, now - first), periods=periods, queues=queues)


def _period(parts: list[Counts], start: int, seconds: float) -> Period:
    """Ingest workers count something every second, so a part with no count at all is a gap in the record."""
    counts = Counts.summed(parts)
    recorded = sum(min(PERIOD_SECONDS, seconds - at * PERIOD_SECONDS) for at, part in enumerate(parts) if part)
    durable = counts.under("durable").items()
    return Period(
        start=moment(start),
        seconds=round(seconds, 3),
        recorded_seconds=round(recorded, 3),
        succeeded=counts["jobs:succeeded"],
        partial=counts["partial"],
        failed=counts["jobs:failed"],
        cancelled=counts["jobs:cancelled"],
        refused=counts["refused"],
        rate_limited=counts["rate_limited"],
        cache_hits=counts["cache:hit"],
        cache_misses=counts["cache:miss"],
        p50_ms=counts.latency_ms(0.5),
        p95_ms=counts.latency_ms(0.95),
        durable_succeeded=sum(count for (_, status), count in durable if status == "succeeded"),
        durable_failed=sum(count for (_, status), count in durable if status == "failed"),
    )


def _queue(counts: Counts, name: str) -> QueueActivity:
    stages = sum(count for (queue, _), count in counts.under("stage").items() if queue == name)

    def mean_ms(phase: str) -> float:
        return round(counts[f"stage_us:{name}:{phase}"] / 1000 / max(stages, 1), 2)

    return QueueActivity(
        name=name,
        stages=stages,
        queue_wait_ms=mean_ms("queue_wait"),
        slot_wait_ms=mean_ms("slot_wait"),
        run_ms=mean_ms("run"),
    )
