"""What every group of calls builds on."""

import copy
from typing import cast

from typing_extensions import Self

from recallq.binding import Pages
from recallq.exchange import Exchange, M, segment
from recallq.wire.base import Page


class Base:
    brain: str
    """The brain that calls go to."""
    _exchange: Exchange

    def for_brain(self, brain: str) -> Self:
        """A client for another brain. It shares this one's connections, and closes with it."""
        other = copy.copy(self)
        other.brain = brain
        return other

    def _path(self, *segments: str) -> str:
        """A path under the brain. Each segment is escaped."""
        return "/v1/brains/" + "/".join(segment(name) for name in (self.brain, *segments))

    def _pages(self, path: str, item: type[M], **params: object) -> Pages[M]:
        page = cast(type[Page[M]], Page.__class_getitem__(item))
        return lambda after: self._exchange.call("GET", path, page, params={**params, "after": after})
