"""Connections to Redis, and the Lua scripts that run in it."""

import asyncio
import hashlib
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError
from redis.retry import Retry

from recallq_shared import keepalive
from recallq_shared.jobs.sentinel import sentinels_in
from recallq_shared.protocol import PROTOCOL
from recallq_shared.settings import settings


def key(name: str) -> str:
    """The name in Redis of a key, a queue or a channel. Processes of other protocols never look under it."""
    return f"rq:{PROTOCOL}:{name}"


DONE = key("done")
"""The channel on which the ID of each durable job is published when it ends, or turns out to be a bulk load."""

Argument = str | bytes | int | float

_PRELUDE = [Path(__file__).with_name(name) for name in ("broker.lua", "celery_message.lua")]
_OPTIONS: dict[str, Any] = {"socket_timeout": 3, "socket_connect_timeout": 2, "protocol": 2, "max_connections": 10_000}


@cache
def client() -> redis.Redis:
    # One more try at once replaces a connection that a restart broke; more would only delay the 503.
    options = _OPTIONS | {"retry": Retry(NoBackoff(), 1, (redis.ConnectionError,))}
    return cast(redis.Redis, _client_from(redis, options))


@cache
def async_client() -> redis.asyncio.Redis:
    options = _OPTIONS | {"retry": AsyncRetry(NoBackoff(), 1, (redis.ConnectionError,))}
    return cast(redis.asyncio.Redis, _client_from(redis.asyncio, options))


def _client_from(library: ModuleType, options: dict[str, Any]) -> object:
    url = settings().redis_url
    if not url.startswith("unix:"):
        options = options | keepalive.REDIS_OPTIONS
    if sentinels := sentinels_in(url):
        finder = library.Sentinel(sentinels.addresses, sentinel_kwargs=sentinels.options)
        return finder.master_for(sentinels.name, **options | sentinels.primary_options)
    return library.Redis.from_url(url, **options)


_idle: list[redis.connection.AbstractConnection] = []


def _command(*arguments: Argument) -> Any:
    """Run a command on a bare connection.

    A recall runs a dozen scripts, and redis-py's pool and bookkeeping cost more than the round trip.
    """
    try:
        connection = _idle.pop()
    except IndexError:
        pool = client().connection_pool
        connection = pool.connection_class(**pool.connection_kwargs)

    def exchange() -> Any:
        # Sending would connect too, but without asking the sentinels where the primary is now.
        if not connection.is_connected:
            connection.connect()  # type: ignore[no-untyped-call]
        connection.send_command(*arguments)  # type: ignore[no-untyped-call]
        return connection.read_response()

    try:
        return connection.retry.call_with_retry(exchange, lambda _: connection.disconnect())  # type: ignore[no-untyped-call]
    finally:
        _idle.append(connection)


_idle_async: list[redis.asyncio.connection.AbstractConnection] = []


async def _async_command(*arguments: Argument) -> Any:
    """As `_command`, with one timeout around the whole exchange: redis-py's own starts a task for each write."""
    if _idle_async:
        connection = _idle_async.pop()
    else:
        pool = async_client().connection_pool
        untimed: dict[str, Any] = {**pool.connection_kwargs, "socket_timeout": None}
        connection = pool.connection_class(**untimed)

    async def exchange() -> Any:
        if not connection.is_connected:
            await connection.connect()  # type: ignore[no-untyped-call]
        await connection.send_command(*arguments)
        return await connection.read_response()

    try:
        async with asyncio.timeout(_OPTIONS["socket_timeout"]):
            return await connection.retry.call_with_retry(exchange, lambda _: connection.disconnect())
    except TimeoutError:
        await connection.disconnect(nowait=True)
        raise redis.TimeoutError("Redis did not answer in time") from None
    finally:
        _idle_async.append(connection)


class Script:
    """Lua files beside a module, run as one script after `broker.lua` and `celery_message.lua`.

    They write a key as `'rq:NAME'`, which becomes `key("NAME")` here.
    """

    def __init__(self, module_file: str, *names: str) -> None:
        paths = [*_PRELUDE, *(Path(module_file).with_name(f"{name}.lua") for name in names)]
        self.source = "\n".join(path.read_text() for path in paths).replace("'rq:", f"'{key('')}")
        self._sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, *arguments: Argument) -> Any:
        try:
            return _command("EVALSHA", self._sha, 0, *arguments)
        except NoScriptError:
            return _command("EVAL", self.source, 0, *arguments)

    async def run(self, *arguments: Argument) -> Any:
        try:
            return await _async_command("EVALSHA", self._sha, 0, *arguments)
        except NoScriptError:
            return await _async_command("EVAL", self.source, 0, *arguments)
