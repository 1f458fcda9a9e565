"""Ending a request whose body has stalled, which would otherwise hold its memory and its connection for good."""

import asyncio
from time import monotonic

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recallq_shared.problems import ProblemError

SLOWEST_BYTES_A_SECOND = 4096


class BodyTimeout:
    """A body may keep the service waiting for `seconds`. What arrives earns that allowance back, at the slowest rate.

    So an upload of any size passes on a slow line, and one that only trickles does not.
    """

    def __init__(self, app: ASGIApp, seconds: float) -> None:
        self._app, self._seconds = app, seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        allowance, is_whole = self._seconds, False

        async def timed() -> Message:
            nonlocal allowance, is_whole
            if is_whole:
                return await receive()
            asked_at = monotonic()
            try:
                async with asyncio.timeout(allowance):
                    message = await receive()
            except TimeoutError:
                raise self._too_slow() from None
            earned = len(message.get("body", b"")) / SLOWEST_BYTES_A_SECOND
            allowance = min(allowance - (monotonic() - asked_at) + earned, self._seconds)
            is_whole = not message.get("more_body")
            return message

        await self._app(scope, timed, send)

    def _too_slow(self) -> ProblemError:
        detail = (
            f"The body stopped for {self._seconds:g} s, or came at under {SLOWEST_BYTES_A_SECOND // 1024} KiB a second."
            " Nothing was stored. Send it again."
        )
        return ProblemError(408, "body_timeout", detail)
