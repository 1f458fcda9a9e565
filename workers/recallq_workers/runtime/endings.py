"""The log's one line for each job that ends. Jobs end in many places, so the lines are gathered afterwards."""

import logging
from collections import Counter

import msgspec

from recallq_shared.jobs.runs import counters
from recallq_shared.jobs.runs.upkeep import Ending, take_endings
from recallq_shared.storage.database import named_queries, primary

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
BATCH = 500


def report_recalls() -> None:
    while endings := take_endings(BATCH):
        _log(endings)


def report_durable_jobs() -> None:
    with primary().connection() as connection, connection.transaction():
        endings = [Ending(*row) for row in connection.execute(SQL["take"], [4 * BATCH])]
        if endings:
            counters.add(Counter(f"durable:{ending.kind}:{ending.status}" for ending in endings))
    _log(endings)


def _log(endings: list[Ending]) -> None:
    for ending in endings:
        fields = msgspec.structs.asdict(ending) | {"elapsed_ms": round(ending.elapsed_ms, 1)}
        log.log(logging.WARNING if ending.status == "failed" else logging.INFO, "a job ended", extra=fields)
