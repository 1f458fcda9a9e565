"""Holding a request until its job ends. One subscription serves all the process's waiters."""

import asyncio
import secrets
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import redis

from recallq_shared.jobs.broker import DONE, async_client, key
from recallq_shared.jobs.runs.jobs import Report, decode_report

LOOK_AGAIN_SECONDS = 1.0
"""A published notice can be lost in a Redis outage, so a waiter also polls this often."""

_OWN_CHANNEL = key(f"done:{secrets.token_hex(8)}")
"""On which the recalls that this process waits for are sent to it, with their results."""

_watchers: defaultdict[str, set["Watch"]] = defaultdict(set)
_last_announced: deque[str] = deque(maxlen=256)


class Watch:
    def __init__(self, seconds: float) -> None:
        self.ended = asyncio.Event()
        self.channel = _OWN_CHANNEL if seconds > 0 else None
        self.report: Report | None = None
        """A recall that was sent on that channel."""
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
    _watchers[job_id].add(watch)
    try:
        yield watch
    finally:
        _watchers[job_id].discard(watch)
        if not _watchers[job_id]:
            del _watchers[job_id]


def announced_just_now(job_id: str) -> bool:
    """Whether a durable job was among the last to be announced, as it may be between its submit and `watching`."""
    return job_id in _last_announced


def _notify(channel: str, notice: bytes) -> None:
    if channel == DONE:
        job_id, report = notice.decode(), None
        _last_announced.append(job_id)
    else:
        report = decode_report(notice)
        job_id = report.id
    for watch in _watchers.get(job_id, ()):
        watch.report = report
        watch.ended.set()


async def _listen() -> None:
    while True:
        with suppress(redis.RedisError, OSError):
            async with async_client().pubsub(ignore_subscribe_messages=True) as subscription:
                await subscription.subscribe(DONE, _OWN_CHANNEL)
                while True:
                    if message := await subscription.get_message(timeout=2):
                        _notify(message["channel"].decode(), message["data"])
        await asyncio.sleep(0.2)


@asynccontextmanager
async def listening() -> AsyncIterator[None]:
    listener = asyncio.create_task(_listen())
    try:
        yield
    finally:
        listener.cancel()
