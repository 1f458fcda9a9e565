"""Keeping a flood cheap. A proper 429 costs a query and a script, and enough of them would slow every other caller.

A caller who is refused again and again on one path gets its last refusal back, from memory, for a moment. And only
a few of a caller's recalls are judged at once, or a flood would pile up before its first refusal came back.
"""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from time import monotonic

from cachetools import LRUCache
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REFUSALS_A_SECOND = 8
"""A caller who obeys Retry-After stays under this, and so never gets a repeated refusal."""
SHUT_SECONDS = 0.2
ADMITTED_AT_ONCE = 4
"""Half of the API's database pool, so that no other caller queues behind a flood."""
TURN_WAIT_SECONDS = 2
"""After this long a recall stops waiting for its turn, since the requests ahead may be slow to send their bodies."""
BODY_WAIT_SECONDS = 0.02
"""A recall whose body keeps it waiting for longer gives up its turn."""
_TURN = "recallq.turn"


@dataclass(slots=True)
class _Caller:
    turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(ADMITTED_AT_ONCE))
    refused_at: deque[float] = field(default_factory=lambda: deque(maxlen=REFUSALS_A_SECOND))
    shut_until: float = 0
    reply: tuple[Message, ...] = ()
    code: str = ""
    route: object = None


class Shedding:
    def __init__(self, app: ASGIApp, on_shed: Callable[[str], None]) -> None:
        """`on_shed` is told the code of each refusal that is repeated."""
        self._app, self._on_shed = app, on_shed
        self._callers: LRUCache[tuple[str, bytes], _Caller] = LRUCache(1024)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Browsers' sessions send no token, and must not share each other's refusals.
        token = next((value for name, value in scope["headers"] if name == b"authorization"), b"")
        if not (token and scope["method"] == "POST" and scope["path"].startswith("/v1/")):
            return await self._app(scope, receive, send)
        key = scope["path"], token
        caller = self._callers.get(key) or self._callers.setdefault(key, _Caller())
        with ExitStack() as turn:
            if scope["path"].endswith(("/recalls", "/followups")) and await _take_turn(caller.turns):
                turn.callback(caller.turns.release)
                scope[_TURN] = turn
                receive = partial(_receive_or_end_turn, receive, turn)
            if monotonic() >= caller.shut_until:
                return await self._judge(caller, scope, receive, send)
        scope["route"] = caller.route
        self._on_shed(caller.code)
        for message in caller.reply:
            await send(message)
        return None

    async def _judge(self, caller: _Caller, scope: Scope, receive: Receive, send: Send) -> None:
        refusal: list[Message] = []

        async def watched(message: Message) -> None:
            if refusal or message.get("status") == HTTPStatus.TOO_MANY_REQUESTS:
                refusal.append(message)
            await send(message)

        await self._app(scope, receive, watched)
        if refusal:
            _note(caller, scope, refusal)


def end_turn(scope: Scope) -> None:
    """The recall is admitted. While it is waited for, the caller's next may be judged."""
    if turn := scope.get(_TURN):
        turn.close()


async def _receive_or_end_turn(receive: Receive, turn: ExitStack) -> Message:
    timer = asyncio.get_running_loop().call_later(BODY_WAIT_SECONDS, turn.close)
    try:
        return await receive()
    finally:
        timer.cancel()


async def _take_turn(turns: asyncio.Semaphore) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(TURN_WAIT_SECONDS if turns.locked() else None):
            return await turns.acquire()
    return False


def _note(caller: _Caller, scope: Scope, reply: list[Message]) -> None:
    now = monotonic()
    caller.refused_at.append(now)
    begins = len(caller.refused_at) == REFUSALS_A_SECOND and now - caller.refused_at[0] < 1
    if begins or now < caller.shut_until + SHUT_SECONDS:
        caller.shut_until, caller.reply, caller.route = now + SHUT_SECONDS, tuple(reply), scope.get("route")
        caller.code = json.loads(reply[-1]["body"])["code"]
