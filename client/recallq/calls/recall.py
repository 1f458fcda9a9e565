"""Asking."""

from collections.abc import Sequence

from typing_extensions import Unpack

from recallq.arguments import Narrowing, RecallArguments
from recallq.binding import call
from recallq.calls.base import Base
from recallq.exchange import Sending, Steps, result_of
from recallq.wire.results import Attribution, Item, Result
from recallq.wire.sources import Evidence

_ATTEMPTS = 3
_ASK_AGAIN = ("result_erased", "job_lost")
"""Failures that say nothing about the question."""


class RecallCalls(Base):
    def _ask(self, route: str, within: float | None = None, **sending: Unpack[Sending]) -> Steps[Result]:
        exchange = self._exchange.within(within) if within else self._exchange
        for _ in range(_ATTEMPTS):
            job = yield from exchange.work(self._path(route), Result, **sending)
            if job.error is None or job.error.code not in _ASK_AGAIN:
                break
        return result_of(job)

    @call
    def recall(
        self, query: str | None = None, *, cache: bool = True, **options: Unpack[RecallArguments]
    ) -> Steps[Result]:
        """Get a context for a question. With a scope and no query, get that scope's claims and newest items."""
        headers = {} if cache else {"Cache-Control": "no-cache"}
        body = {"query": query, **options}
        return self._ask("recalls", body=body, headers=headers)

    @call
    def followup(self, previous: Result | str, followups: str | Sequence[str]) -> Steps[Result]:
        """Ask for what `previous` lacked, and get only new items.

        `previous` is the result of `recall(..., iterative={})` or of an earlier follow-up, or its continuation.
        """
        if isinstance(previous, Result):
            if previous.iterative is None:
                raise ValueError("This result has no continuation. Get one with `recall(query, iterative={})`.")
            previous = previous.iterative.continuation
        body = {"continuation": previous, "followups": [followups] if isinstance(followups, str) else list(followups)}
        return self._ask("followups", body=body)

    @call
    def evidence(
        self, item: Item | Attribution, *, around_bytes: int = 1024, **within: Unpack[Narrowing]
    ) -> Steps[Evidence]:
        """Read an item's span with what stands before and after it in its source."""
        source = item.source if isinstance(item, Item) else item
        body = {
            "source_id": source.id,
            "version": source.version,
            "message_id": source.message_id,
            "revision": source.revision,
            "bytes": source.bytes,
            "around_bytes": around_bytes,
        }
        return (yield from self._exchange.call("POST", self._path("evidence"), Evidence, body=body, params=within))
