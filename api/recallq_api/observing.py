"""Counting and tracing responses. A request is known by its route's template: its own path may hold users' text."""

import asyncio
from collections import Counter
from contextlib import suppress
from http import HTTPMethod, HTTPStatus

import redis
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recallq_api.body_timeout import BodyTimeout
from recallq_api.shedding import Shedding
from recallq_shared.jobs.runs import counters
from recallq_shared.settings import settings
from recallq_shared.telemetry import tracing

FLUSH_SECONDS = 1.0
_UNTRACED = frozenset({"/healthz", "/readyz", "/metrics"})


class Observed:
    """Wraps the whole app, so that it also sees the answers to errors."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._http = Shedding(BodyTimeout(app, settings().body_timeout_seconds), self._count_shed)
        self._counts: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return await asyncio.to_thread(tracing.flush)
        traced = tracing.is_on() and scope["path"] not in _UNTRACED

        async def observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._note(scope, message["status"], traced=traced)
            await send(message)

        if not traced:
            return await self._http(scope, receive, observed)
        parent = {name.decode(): value.decode("latin-1") for name, value in scope["headers"] if name == b"traceparent"}
        with tracing.span("HTTP", "SERVER", parent, {}):
            return await self._http(scope, receive, observed)

    def _note(self, scope: Scope, status: int, *, traced: bool) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._count(f"http:{method}:{route}:{status}")
        if traced:
            attributes = {"http.request.method": method, "http.route": route, "http.response.status_code": status}
            tracing.describe(f"{method} {route}", attributes)
            if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                tracing.fail(str(status))

    def _count_shed(self, code: str) -> None:
        self._count("refused" if code == "too_many_recalls" else code)

    def _count(self, name: str) -> None:
        if not self._counts:
            asyncio.get_running_loop().call_later(FLUSH_SECONDS, self._flush)
        self._counts[name] += 1

    def _flush(self) -> None:
        counts, self._counts = self._counts, Counter()

        def add() -> None:
            with suppress(redis.RedisError):
                counters.add(counts)

        asyncio.get_running_loop().run_in_executor(None, add)
