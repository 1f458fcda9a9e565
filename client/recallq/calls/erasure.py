"""Erasing. Each call removes its subject for good, with its history and all that was derived from it."""

from typing_extensions import Unpack

from recallq.arguments import Narrowing
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Sending, Steps
from recallq.wire.erasure import ERASED_HEADER, Erased, ErasureEntry, ErasureKind


class ErasureCalls(Base):
    def _erase(self, *segments: str, **sending: Unpack[Sending]) -> Steps[Erased | None]:
        response = yield from self._exchange.send("DELETE", self._path(*segments), **sending)
        # A repeat, after the first answer was lost, finds nothing left and has no count.
        counted = response.headers.get(ERASED_HEADER)
        return Erased.model_validate_json(counted) if counted else None

    @call
    def erase_source(self, id: str, **within: Unpack[Narrowing]) -> Steps[Erased | None]:
        """Erase a document or a conversation."""
        return self._erase("sources", id, params=within)

    @call
    def erase_message(self, source_id: str, message_id: str, **within: Unpack[Narrowing]) -> Steps[Erased | None]:
        """Erase one message of a conversation."""
        return self._erase("messages", message_id, params={"source_id": source_id, **within})

    @call
    def erase_claim(self, id: str, **within: Unpack[Narrowing]) -> Steps[Erased | None]:
        """Erase a claim."""
        return self._erase("claims", id, params=within)

    @call
    def erase_user(self, user_id: str) -> Steps[Erased | None]:
        """Erase everything in the brain that has this `user_id` in its scope, and return how much that was."""
        return self._erase("users", user_id)

    @call
    def erase_brain(self) -> Steps[Erased | None]:
        """Erase this client's brain, with all that it holds."""
        return self._erase()

    @call
    def preview_erasure(
        self, kind: ErasureKind, id: str | None = None, *, source_id: str | None = None, **within: Unpack[Narrowing]
    ) -> Steps[Erased]:
        """Count what an erasure would match, and erase nothing. `source_id` is a message's conversation."""
        body = {"kind": kind, "id": id, "source_id": source_id}
        return self._exchange.call("POST", self._path("erasures", "preview"), Erased, body=body, params=within)

    @listing
    def erasure_log(self) -> Pages[ErasureEntry]:
        """Go through the erasures and revocations of all brains, oldest first. It needs a fleet admin's token."""
        return self._pages("/v1/erasures", ErasureEntry, limit=1000)
