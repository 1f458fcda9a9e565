"""The whole fleet's metrics, in Prometheus's text format. No label names a brain, a token or a worker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, product
from math import inf
from typing import Any, get_args

import psycopg
import redis
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from recallq.wire.fleet import Fleet, WorkerState
from recallq_api.fleet.overview import overview
from recallq_shared.jobs.queues import RECALL_QUEUES
from recallq_shared.jobs.runs import counters
from recallq_shared.jobs.runs.counters import Counts
from recallq_shared.storage.database import async_primary

Samples = Mapping[Any, float]
"""Values, by the tuple of their labels."""
_ENDS = ("succeeded", "failed", "cancelled")


class _Scrape(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


async def exposition() -> bytes:
    """The metrics. If PostgreSQL or Redis is down, those that come from it are left out."""
    metrics: list[Metric] = []
    up = {("redis",): 1, ("postgresql",): 1}
    try:
        try:
            metrics += _of_counts(await counters.totals())
            metrics += _of_fleet(await overview())
        except redis.RedisError:
            up["redis",] = 0
            await async_primary().rows("SELECT")
    except psycopg.OperationalError:
        up["postgresql",] = 0
    metrics.append(_gauge("dependency_up", "Whether the API reaches the server.", ["dependency"], up))
    return generate_latest(_Scrape(metrics))


def _of_fleet(fleet: Fleet) -> Iterator[Metric]:
    def of_queues(name: str, meaning: str, values: Iterable[float | None]) -> Metric:
        known = {(queue.name,): value for queue, value in zip(fleet.queues, values, strict=True) if value is not None}
        return _gauge(name, meaning, ["queue"], known)

    queues = fleet.queues
    yield of_queues("queue_depth", "Tasks that wait for a worker.", (q.depth for q in queues))
    yield of_queues("queue_oldest_seconds", "The wait of the oldest of them.", (q.oldest_seconds or 0 for q in queues))
    yield of_queues("queue_running", "Tasks that are being worked on.", (q.running for q in queues))
    yield of_queues("queue_paused", "Whether an operator has paused the queue.", (q.paused for q in queues))
    yield of_queues("queue_workers", "Workers that take tasks from the queue.", (q.workers for q in queues))
    yield of_queues("slots_limit", "Read slots.", (q.slots for q in queues))
    yield of_queues("slots_held", "Read slots in use.", (q.slots and len(q.slot_holders) for q in queues))
    yield of_queues(
        "slots_waiting", "Tasks that wait for a read slot.", (q.slots and q.waiting_for_slot for q in queues)
    )
    states = Counter(worker.state for worker in fleet.workers)
    yield _gauge("workers", "Workers.", ["state"], {(state,): states[state] for state in get_args(WorkerState)})
    yield _gauge("dead_jobs", "Durable jobs that failed and await an operator.", [], {(): fleet.dead_jobs})
    outages = Counter((outage.code,) for outage in fleet.outages)
    yield _gauge("outages", "What writes wait for: a full disk, or embedding models.", ["code"], dict(outages))


def _of_counts(counts: Counts) -> Iterator[Metric]:
    def counted(first: str, *known_labels: Iterable[str]) -> Samples:
        """One counter's series. Those of the known labels start at 0, or Prometheus would miss their first rise."""
        return (dict.fromkeys(product(*known_labels), 0) if known_labels else {}) | counts.under(first)

    yield _counter("recalls", "Recalls that have ended.", ["status"], counted("jobs", _ENDS))
    yield _counter("recall_failures", "Recalls that failed.", ["code"], counted("failed"))
    yield _counter("cache_lookups", "Admitted recalls.", ["result"], counted("cache", ("hit", "miss")))
    refusals = {("too_many_recalls",): counts["refused"], ("rate_limited",): counts["rate_limited"]}
    yield _counter("refusals", "Requests that were answered 429.", ["code"], refusals)
    stages = counted("stage", RECALL_QUEUES, ("succeeded", "failed", "skipped"))
    yield _counter("stages", "Stages of recalls that have ended.", ["queue", "status"], stages)
    spent = counted("stage_us", RECALL_QUEUES, ("queue_wait", "slot_wait", "run"))
    seconds = {labels: microseconds / 1e6 for labels, microseconds in spent.items()}
    yield _counter("stage_seconds", "The time that those stages took.", ["queue", "phase"], seconds)
    durable = counted("durable", ("ingest",), _ENDS)
    yield _counter("durable_jobs", "Durable jobs that have ended.", ["kind", "status"], durable)
    yield _counter("http_responses", "The API's responses.", ["method", "route", "status"], counted("http"))

    bounds, amounts = zip(*counts.latencies(), strict=True)
    buckets = list(
        zip(("+Inf" if bound == inf else str(bound / 1000) for bound in bounds), accumulate(amounts), strict=True)
    )
    meaning = "From a recall's submit to its end, cache hits and cancelled recalls aside."
    yield HistogramMetricFamily("recallq_recall_duration_seconds", meaning, buckets, counts["latency_us"] / 1e6)


def _gauge(name: str, meaning: str, labels: list[str], samples: Samples) -> Metric:
    return _filled(GaugeMetricFamily(f"recallq_{name}", meaning, labels=labels), samples)


def _counter(name: str, meaning: str, labels: list[str], samples: Samples) -> Metric:
    return _filled(CounterMetricFamily(f"recallq_{name}", meaning, labels=labels), samples)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, samples: Samples) -> Metric:
    for labels, value in sorted(samples.items()):
        family.add_metric(labels, value)
    return family
