"""Erasing. Each call removes its subject for good, with its history and all that was derived from it."""

from typing import Unpack

from recallq.arguments import Narrowing
from recallq.binding import call
from recallq.calls.base import Base
from recallq.exchange import Steps


class ErasureCalls(Base):
    @call
    def erase_source(self, id: str, **within: Unpack[Narrowing]) -> Steps[None]:
        """Erase a document or a conversation."""
        yield from self._exchange.send("DELETE", self._path("sources", id), params=within)

    @call
    def erase_message(self, source_id: str, message_id: str, **within: Unpack[Narrowing]) -> Steps[None]:
        """Erase one message of a conversation."""
        params = {"source_id": source_id, **within}
        yield from self._exchange.send("DELETE", self._path("messages", message_id), params=params)

    @call
    def erase_claim(self, id: str, **within: Unpack[Narrowing]) -> Steps[None]:
        """Erase a claim."""
        yield from self._exchange.send("DELETE", self._path("claims", id), params=within)

    @call
    def erase_user(self, user_id: str) -> Steps[None]:
        """Erase everything in the brain that has this `user_id` in its scope."""
        yield from self._exchange.send("DELETE", self._path("users", user_id))

    @call
    def erase_brain(self) -> Steps[None]:
        """Erase this client's brain, with all that it holds."""
        yield from self._exchange.send("DELETE", self._path())
