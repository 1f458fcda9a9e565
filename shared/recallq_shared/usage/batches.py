"""Counts that wait outside PostgreSQL, so that no recall writes there, and moving them to it in batches.

Recalls are counted in Redis by `submit.lua`, and tokens in the memory of the worker that paid for them. A batch keeps
its ID until it is stored, and PostgreSQL takes each ID once. So any worker may flush, and may die while it does.
"""

import secrets
import threading
from collections import Counter
from collections.abc import Mapping
from contextvars import ContextVar
from datetime import date, timedelta
from typing import cast

from recallq_shared.jobs.broker import Script
from recallq_shared.storage.database import named_queries, primary
from recallq_shared.usage import days
from recallq_shared.usage.days import Tally, Unit

SQL = named_queries(__file__)
FLUSH_SECONDS = 5

payer: ContextVar[int | None] = ContextVar("payer", default=None)
"""The ID of the brain that this thread works for."""

_redis_batch = Script(__file__, "batches")
_tokens: Counter[Tally] = Counter()
_unstored: dict[str, Counter[Tally]] = {}
_counting, _flushing = threading.Lock(), threading.Lock()


def count_tokens(unit: Unit, amount: int) -> None:
    if amount and (brain_id := payer.get()) is not None:
        with _counting:
            _tokens[Tally(brain_id, days.today(), unit)] += amount


def flush_tokens() -> None:
    with _flushing:
        with _counting:
            if _tokens:
                _unstored[secrets.token_hex(12)] = _tokens.copy()
                _tokens.clear()
        for batch_id in list(_unstored):
            _store(batch_id, _unstored[batch_id])
            del _unstored[batch_id]


def flush_recalls(least_seconds: float = FLUSH_SECONDS) -> None:
    """Leaves a batch that is younger than `least_seconds`, so that more workers do not make more batches."""
    if flat := [part.decode() for part in _redis_batch("take", least_seconds * 1000)]:
        fields = dict(zip(flat[::2], flat[1::2], strict=True))
        batch_id = fields.pop("id")
        _store(batch_id, {_tally(name): int(count) for name, count in fields.items()})
        _redis_batch("drop", batch_id)


def _tally(field: str) -> Tally:
    brain_id, unix_day, unit = field.split(":")
    return Tally(int(brain_id), date(1970, 1, 1) + timedelta(int(unix_day)), cast(Unit, unit))


def _store(batch_id: str, counts: Mapping[Tally, int]) -> None:
    with primary().connection() as connection, connection.transaction():
        if connection.execute(SQL["claim"], [batch_id]).rowcount:
            days.add(connection, counts)
