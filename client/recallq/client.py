"""The two clients. They differ only in how they wait: their methods are in `recallq.calls`."""

import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing
from typing import Any, cast

import anyio
import httpx
from typing_extensions import Self, Unpack

from recallq.binding import Pages
from recallq.calls import Calls
from recallq.connection import DEFAULT_BRAIN, Connection, find_connection
from recallq.exchange import Exchange, M, Send, Sending, Steps, T, result_of
from recallq.wire.jobs import Job


def _http_options(connection: Connection) -> dict[str, Any]:
    return {
        # A proxy from the environment cannot reach this machine's loopback, and should not see its token.
        "trust_env": not (connection.is_local and connection.url.startswith("http:")),
        # Plain HTTP has no use for the root certificates, which are slow to load.
        "verify": connection.url.startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    }


class Client(Calls):
    """A client for one brain. Threads may share it.

    Without `url` and `token` it finds the service as the command line does. `timeout` bounds the seconds spent on
    retries and on waiting for a job; None waits for ever. `transport` is for what httpx configures, such as mutual TLS.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        brain: str = DEFAULT_BRAIN,
        timeout: float | None = 600,
        retries: int = 8,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.brain = brain
        self._exchange = Exchange(find_connection(url, token), timeout, retries)
        self._http = httpx.Client(transport=transport, **_http_options(self._exchange.connection))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def _perform(self, step: Send) -> httpx.Response:
        with closing(self._http.send(step.request, stream=True)) as response:
            if step.into is not None and response.is_success:
                for chunk in response.iter_bytes():
                    step.into.write(chunk)
            else:
                response.read()
        return response

    def _run(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                if isinstance(step, Send):
                    try:
                        response = self._perform(step)
                    except httpx.RequestError as error:
                        step = steps.throw(error)
                    else:
                        step = steps.send(response)
                else:
                    time.sleep(step)
                    step = next(steps)
        except StopIteration as done:
            return cast(T, done.value)

    def _iterate(self, pages: Pages[T]) -> Iterator[T]:
        after = None
        while True:
            page = self._run(pages(after))
            yield from page.items
            if (after := page.next) is None:
                return

    # For the command line, which also uses routes that have no public method.

    def _send(self, method: str, path: str, **sending: Unpack[Sending]) -> httpx.Response:
        return self._run(self._exchange.send(method, path, **sending))

    def _call(self, method: str, path: str, reply: type[M], **sending: Unpack[Sending]) -> M:
        return self._run(self._exchange.call(method, path, reply, **sending))

    def _submit(self, path: str, result: type[M], wait: float = 0, **sending: Unpack[Sending]) -> Job[M]:
        return self._run(self._exchange.submit(path, result, wait, **sending))

    def _finish(self, job: Job[M], watch: Callable[[Job[M]], object] | None = None) -> M:
        """Wait for a job's result. `watch` sees the job twice a second, and once it has ended."""
        return result_of(self._run(self._exchange.finish(job, watch)))


class AsyncClient(Calls):
    """`Client` for asyncio and Trio: await its methods, and go through its lists with `async for`."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        brain: str = DEFAULT_BRAIN,
        timeout: float | None = 600,
        retries: int = 8,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.brain = brain
        self._exchange = Exchange(find_connection(url, token), timeout, retries)
        self._http = httpx.AsyncClient(transport=transport, **_http_options(self._exchange.connection))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _perform(self, step: Send) -> httpx.Response:
        async with aclosing(await self._http.send(step.request, stream=True)) as response:
            if step.into is not None and response.is_success:
                async for chunk in response.aiter_bytes():
                    step.into.write(chunk)
            else:
                await response.aread()
        return response

    async def _run(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                if isinstance(step, Send):
                    try:
                        response = await self._perform(step)
                    except httpx.RequestError as error:
                        step = steps.throw(error)
                    else:
                        step = steps.send(response)
                else:
                    await anyio.sleep(step)
                    step = next(steps)
        except StopIteration as done:
            return cast(T, done.value)

    async def _call(self, method: str, path: str, reply: type[M], **sending: Unpack[Sending]) -> M:
        return await self._run(self._exchange.call(method, path, reply, **sending))

    async def _iterate(self, pages: Pages[T]) -> AsyncIterator[T]:
        after = None
        while True:
            page = await self._run(pages(after))
            for item in page.items:
                yield item
            if (after := page.next) is None:
                return
