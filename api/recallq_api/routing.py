"""What happens before any route runs: the token is checked, and only then is the body read."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response, params
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.utils import get_flat_params
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from recallq.wire.base import MAX_REQUEST_BYTES, Id
from recallq_api import bodies
from recallq_api.auth import authenticate
from recallq_api.turns import turn
from recallq_shared.problems import ProblemError, invalid

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

FRESH_SECONDS = 0.1
SMALL_REQUEST_BYTES = 2**20
"""The limit for callers who cannot write. A parsed body can take many times its size in memory."""
_parsing_large_body = asyncio.Lock()

PathId = Annotated[Id, Path()]
PageSize = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[str | None, Query(max_length=2048, description="The `next` of the page before")]


class _ParsedRequest(Request):
    """Whatever its Content-Type says, the body is JSON: `curl -d` calls it a form."""

    def __init__(self, request: Request, body: bytes) -> None:
        headers = [(name, value) for name, value in request.scope["headers"] if name != b"content-type"]
        request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        self._body = body or b"{}"

    def parse(self) -> None:
        self._json, self.state.warnings = bodies.parse(self._body)
        self.state.json = self._json

    def parse_and_validate(self, route: APIRoute) -> None:
        """FastAPI is then handed the model, and has nothing left to validate on the event loop."""
        self.parse()
        assert route.body_field is not None
        self._json, errors = route.body_field.validate(self._json, loc=("body",))
        if errors:
            raise RequestValidationError(errors)


class PublicRoute(APIRoute):
    async def admit(self, request: Request, *, again: bool = False) -> int:
        """Anybody may call. Returns how large a body they may send."""
        return SMALL_REQUEST_BYTES

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        known = {p.alias for p in get_flat_params(self.dependant) if isinstance(p.field_info, params.Query)}

        holds_a_thread = not inspect.iscoroutinefunction(self.endpoint)

        async def guarded(request: Request) -> Response:
            limit = await self.admit(request)
            _check_url(request, known)
            admitted_at = time.monotonic()
            if self.body_field:
                request = await self._parsed(request, await bodies.read_bytes(request, limit))
            async with turn(request, "primary_pool") if holds_a_thread else nullcontext():
                # While a slow body came in, or the request waited, the token may have been revoked or something erased.
                if time.monotonic() - admitted_at > FRESH_SECONDS:
                    await self.admit(request, again=True)
                return await handle(request)

        return guarded

    async def _parsed(self, request: Request, body: bytes) -> Request:
        parsed = _ParsedRequest(request, body)
        if len(body) <= SMALL_REQUEST_BYTES:
            parsed.parse()
        else:
            # On a thread, so that other requests go on; and one at a time, which bounds the memory.
            async with turn(request, "large_body"), _parsing_large_body:
                await run_in_threadpool(parsed.parse_and_validate, self)
        return parsed


class GuardedRoute(PublicRoute):
    async def admit(self, request: Request, *, again: bool = False) -> int:
        request.state.caller = caller = await authenticate(request, counted=not again)
        return MAX_REQUEST_BYTES if caller.role in ("writer", "admin") else SMALL_REQUEST_BYTES


def _check_url(request: Request, known: set[str]) -> None:
    for name, value in request.query_params.multi_items():
        if name not in known:
            detail = (
                f"`{name[:80]}` is not a parameter of this route, which takes: {', '.join(sorted(known)) or 'none'}."
            )
            raise ProblemError(422, "unknown_field", detail, field=name[:80])
        if "\x00" in value:
            raise invalid(name, "must not hold a NUL")
    for name, value in request.path_params.items():
        if "\x00" in str(value):
            raise invalid(name, "must not hold a NUL")


def guarded_router(tag: str, prefix: str = "/v1") -> APIRouter:
    """For routes that need a token."""
    return APIRouter(prefix=prefix, tags=[tag], route_class=GuardedRoute)


def brain_router(tag: str) -> APIRouter:
    """A router for routes under one brain. Each takes a `ReadAccess`, a `WriteAccess` or an `AdminAccess`."""
    return guarded_router(tag, "/v1/brains/{brain}")


def page_of(rows: list[Any], limit: int, cursor: Callable[[Any], object]) -> dict[str, Any]:
    """A page, from rows that were fetched with `limit + 1` to learn whether more follow."""
    return {"items": rows[:limit], "next": str(cursor(rows[limit - 1])) if len(rows) > limit else None}
