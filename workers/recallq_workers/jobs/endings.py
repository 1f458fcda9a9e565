"""Logging and counting each job that ends. Jobs end in many places, so their ends are gathered afterwards."""

import logging
from collections import Counter

import msgspec

from recallq_shared.jobs.runs import counters
from recallq_shared.jobs.runs.upkeep import Ending, take_endings
from recallq_shared.storage.database import Connection, named_queries
from recallq_shared.usage import days

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
BATCH = 500


def report_recalls() -> None:
    _log(endings := take_endings(BATCH))
    while len(endings) == BATCH:
        _log(endings := take_endings(BATCH))


def report_durable_jobs(connection: Connection) -> None:
    with connection.transaction():
        endings: list[Ending] = []
        writes: Counter[days.Tally] = Counter()
        for brain_id, day, is_write, *fields in connection.execute(SQL["take"], [4 * BATCH]):
            endings.append(Ending(*fields))
            # Any other job, such as a purge, may have changed what is stored, so it puts its day on the list too.
            writes[days.Tally(brain_id, day, "writes")] += int(is_write)
        if endings:
            days.add(connection, writes)
            counters.add(Counter(f"durable:{ending.kind}:{ending.status}" for ending in endings))
    _log(endings)


def _log(endings: list[Ending]) -> None:
    for ending in endings:
        fields = msgspec.structs.asdict(ending) | {"elapsed_ms": round(ending.elapsed_ms, 1)}
        log.log(logging.WARNING if ending.status == "failed" else logging.INFO, "a job ended", extra=fields)
