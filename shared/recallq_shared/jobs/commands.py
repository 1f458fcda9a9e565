"""An operator's commands to running workers.

Slot limits and pauses live in PostgreSQL, where workers read them every second. A command makes them look at once,
and can also carry a change for one worker.
"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from recallq_shared.jobs import heartbeats
from recallq_shared.jobs.broker import async_client, client, key

CHANNEL = key("commands")
TIMEOUT_SECONDS = 5


class WorkerCommand(msgspec.Struct, frozen=True):
    number: int
    """Redis's time in microseconds, which goes on rising when Redis loses its data."""
    worker: str | None = None
    concurrency: int | None = None
    draining: bool | None = None


async def send(worker: str | None = None, *, concurrency: int | None = None, draining: bool | None = None) -> bool:
    """Send a command to one worker or to all, and wait for it to take effect. False if some worker has not answered."""
    addressed = {beat.name for beat in await heartbeats.known() if beat.takes_commands and worker in (None, beat.name)}
    seconds, microseconds = await async_client().time()
    command = WorkerCommand(seconds * 1_000_000 + microseconds, worker, concurrency, draining)
    await async_client().publish(CHANNEL, msgspec.json.encode(command))
    with suppress(TimeoutError):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while addressed:
                await asyncio.sleep(0.02)
                beats = await heartbeats.known()
                addressed &= {beat.name for beat in beats if beat.takes_commands and beat.last_command < command.number}
    return not addressed


def receive(seconds: float) -> Iterator[WorkerCommand | None]:
    """Yield each command as it comes. Yield None once subscribed, and whenever `seconds` pass without a command."""
    with client().pubsub() as subscription:
        subscription.subscribe(CHANNEL)
        while True:
            message = subscription.get_message(timeout=seconds)
            yield (
                msgspec.json.decode(message["data"], type=WorkerCommand)
                if message and message["type"] == "message"
                else None
            )
