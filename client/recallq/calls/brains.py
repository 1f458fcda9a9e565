"""Brains."""

from typing_extensions import Unpack

from recallq.arguments import BrainArguments
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps
from recallq.wire.brains import Brain, BrainStatus
from recallq.wire.usage import Usage


class BrainCalls(Base):
    @call
    def create_brain(self, **settings: Unpack[BrainArguments]) -> Steps[Brain]:
        """Create this client's brain. If it exists, it is left as it is."""
        return (yield from self._exchange.call("PUT", self._path(), Brain, body=settings))

    @call
    def update_brain(self, **settings: Unpack[BrainArguments]) -> Steps[Brain]:
        """Change the settings that are named."""
        return (yield from self._exchange.call("PATCH", self._path(), Brain, body=settings))

    @call
    def settings(self) -> Steps[Brain]:
        """Read the brain's settings, and the token's role on it."""
        return (yield from self._exchange.call("GET", self._path(), Brain))

    @call
    def status(self) -> Steps[BrainStatus]:
        """Read the brain's counts and its indexing lag."""
        return (yield from self._exchange.call("GET", self._path("status"), BrainStatus))

    @listing
    def usage(self) -> Pages[Usage]:
        """Go through what the brain has used: today, and then each earlier day on which it was used."""
        return self._pages(self._path("usage"), Usage)

    @listing
    def brains(self) -> Pages[Brain]:
        """Go through the brains that the token can read."""
        return self._pages("/v1/brains", Brain)
