"""Keeping a flood cheap. A proper 429 costs a query and a script, and enough of them would slow every other caller.

A caller who is refused again and again on one path gets its last refusal back, from memory, for a moment.
"""

import json
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from time import monotonic

from cachetools import LRUCache
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REFUSALS_A_SECOND = 8
"""A caller who heeds Retry-After stays under this, and has each request judged by itself."""
SHUT_SECONDS = 0.2


@dataclass(slots=True)
class _Refusals:
    times: deque[float] = field(default_factory=lambda: deque(maxlen=REFUSALS_A_SECOND))
    shut_until: float = 0
    reply: tuple[Message, ...] = ()
    code: str = ""
    route: object = None


class Shedding:
    def __init__(self, app: ASGIApp, on_shed: Callable[[str], None]) -> None:
        """`on_shed` is told the code of each refusal that is repeated."""
        self._app, self._on_shed = app, on_shed
        self._refused: LRUCache[tuple[str, bytes], _Refusals] = LRUCache(1024)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Browsers' sessions send no token, and must not share each other's refusals.
        token = next((value for name, value in scope["headers"] if name == b"authorization"), b"")
        if not (token and scope["method"] == "POST" and scope["path"].startswith("/v1/")):
            return await self._app(scope, receive, send)
        key = scope["path"], token
        if (known := self._refused.get(key)) and monotonic() < known.shut_until:
            scope["route"] = known.route
            self._on_shed(known.code)
            for message in known.reply:
                await send(message)
            return None
        refusal: list[Message] = []

        async def watched(message: Message) -> None:
            if refusal or message.get("status") == HTTPStatus.TOO_MANY_REQUESTS:
                refusal.append(message)
            await send(message)

        await self._app(scope, receive, watched)
        if refusal:
            self._note(self._refused.setdefault(key, _Refusals()), scope, refusal)
        return None

    def _note(self, refusals: _Refusals, scope: Scope, reply: list[Message]) -> None:
        now = monotonic()
        refusals.times.append(now)
        begins = len(refusals.times) == REFUSALS_A_SECOND and now - refusals.times[0] < 1
        if begins or now < refusals.shut_until + SHUT_SECONDS:
            refusals.shut_until, refusals.reply, refusals.route = now + SHUT_SECONDS, tuple(reply), scope.get("route")
            refusals.code = json.loads(reply[-1]["body"])["code"]
