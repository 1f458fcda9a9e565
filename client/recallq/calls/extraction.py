"""Extraction of claims by a chat model. Each call needs the admin role."""

from recallq.binding import call
from recallq.calls.base import Base
from recallq.exchange import Steps
from recallq.wire.extraction import Extraction


class ExtractionCalls(Base):
    @call
    def start_extraction(self, model: str, *, needs_review: bool = True, wait_seconds: float = 30) -> Steps[Extraction]:
        """Have one of the fleet's chat models read new messages from now on, and propose claims."""
        body = {"model": model, "needs_review": needs_review, "wait_seconds": wait_seconds}
        return (yield from self._exchange.call("PUT", self._path("extraction"), Extraction, body=body))

    @call
    def stop_extraction(self) -> Steps[None]:
        """Turn extraction off. The claims stay."""
        yield from self._exchange.send("DELETE", self._path("extraction"))

    @call
    def backfill_extraction(self, *, user_id: str | None = None, source_id: str | None = None) -> Steps[Extraction]:
        """Queue the stored messages that no model has read: all, one user's, or one conversation's."""
        body = {"user_id": user_id, "source_id": source_id}
        return (yield from self._exchange.call("POST", self._path("extraction", "backfill"), Extraction, body=body))

    @call
    def extraction(self) -> Steps[Extraction]:
        """Read the brain's policy, what is waiting, and the calls, tokens and claims so far."""
        return (yield from self._exchange.call("GET", self._path("extraction"), Extraction))
