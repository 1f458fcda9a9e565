"""The table of usage: adding to a day's counts, measuring what was stored at its end, and listing days."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from recallq.wire.usage import Usage
from recallq_shared.storage.database import Connection, named_queries, primary, rows_as
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
MEASURED_AT_ONCE = 20

Unit = Literal[
    "recalls", "cache_hits", "writes", "embedding_tokens", "rerank_tokens", "chat_input_tokens", "chat_output_tokens"
]


class Tally(NamedTuple):
    """What a count is of."""

    brain_id: int
    day: date
    unit: Unit


def today() -> date:
    return datetime.now(UTC).date()


def add(connection: Connection, counts: Mapping[Tally, int]) -> None:
    """Counts of an erased brain are dropped. A count of 0 still puts its day on the list."""
    connection.execute(SQL["add"], [as_json([tally._asdict() | {"amount": n} for tally, n in counts.items()])])


def measure_ended() -> None:
    """Measuring reads a row for each of a brain's versions, so it is done once a day, and for today only on request."""
    while primary().execute(SQL["measure"].format(bytes=SQL["bytes"]), [today(), MEASURED_AT_ONCE]).rowcount:
        pass


def listed(connection: Connection, brain_id: int, before: date, limit: int) -> list[Usage]:
    params = {"brain": brain_id, "today": today(), "before": before, "limit": limit}
    return rows_as(Usage, connection, SQL["list"].format(bytes=SQL["bytes"]), params)
