"""One user at a time. These calls cover what has the user's ID in its scope, and nothing that is shared."""

from typing import IO

from typing_extensions import Unpack

from recallq.arguments import Narrowing
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps
from recallq.wire.users import Mark, MarkedLine, User


class UserCalls(Base):
    @listing
    def users(self, **within: Unpack[Narrowing]) -> Pages[User]:
        """Go through the brain's users with their counts, in the order of their IDs."""
        return self._pages(self._path("users"), User, **within)

    @call
    def user(self, user_id: str) -> Steps[User]:
        """Count what is held about one user."""
        return (yield from self._exchange.call("GET", self._path("users", user_id), User))

    @call
    def mark_profile(
        self, source_id: str, message_id: str | None, mark: Mark | None, **within: Unpack[Narrowing]
    ) -> Steps[None]:
        """Pin a message to its user's profile, or hide it from there. A document has no `message_id`; None unmarks."""
        body = {"source_id": source_id, "message_id": message_id, "mark": mark}
        yield from self._exchange.send("PUT", self._path("profile", "marks"), body=body, params=within)

    @listing
    def profile_marks(self, **within: Unpack[Narrowing]) -> Pages[MarkedLine]:
        """Go through what is pinned to one user's profile, or hidden from it."""
        return self._pages(self._path("profile", "marks"), MarkedLine, **within)

    @call
    def export_user(self, user_id: str, file: IO[bytes]) -> Steps[None]:
        """Write all that is held about one user, with its history, to a binary file as JSON Lines."""
        yield from self._exchange.send("GET", self._path("export", "users", user_id), into=file)
