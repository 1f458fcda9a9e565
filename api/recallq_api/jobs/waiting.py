"""Holding a request until its job ends. One subscription serves all the process's waiters."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import redis

from recallq_shared.jobs.broker import DONE, async_client

LOOK_AGAIN_SECONDS = 1.0
"""A published notice can be lost in a Redis outage, so a waiter also polls this often."""

_watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
_last_ended: deque[str] = deque(maxlen=256)


class Watch:
    def __init__(self, seconds: float) -> None:
        self.ended = asyncio.Event()
        self._until = asyncio.get_running_loop().time() + seconds

    async def pause(self, at_most: float = LOOK_AGAIN_SECONDS) -> bool:
        """Sleep until there is reason to look again. False, at once, if the wait is over."""
        left = self._until - asyncio.get_running_loop().time()
        if left <= 0:
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(min(left, at_most, LOOK_AGAIN_SECONDS)):
                await self.ended.wait()
        self.ended.clear()
        return True


@contextmanager
def watching(job_id: str, seconds: float) -> Iterator[Watch]:
    """Listen for a job's end. Enter this before first reading the job, so that an end in between is not missed."""
    watch = Watch(seconds)
    _watchers[job_id].add(watch.ended)
    try:
        yield watch
    finally:
        _watchers[job_id].discard(watch.ended)
        if not _watchers[job_id]:
            del _watchers[job_id]


def ended_just_now(job_id: str) -> bool:
    """Whether its end was among the last that were announced, as it may be between its submit and `watching`."""
    return job_id in _last_ended


async def _listen() -> None:
    while True:
        with suppress(redis.RedisError, OSError):
            async with async_client().pubsub(ignore_subscribe_messages=True) as subscription:
                await subscription.subscribe(DONE)
                while True:
                    if message := await subscription.get_message(timeout=2):
                        _last_ended.append(job_id := message["data"].decode())
                        for ended in _watchers.get(job_id, ()):
                            ended.set()
        await asyncio.sleep(0.2)


@asynccontextmanager
async def listening() -> AsyncIterator[None]:
    listener = asyncio.create_task(_listen())
    try:
        yield
    finally:
        listener.cancel()
