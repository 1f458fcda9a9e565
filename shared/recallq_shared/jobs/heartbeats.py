"""Which workers there are, and what they are doing."""

import msgspec

from recallq.wire.fleet import WorkerState
from recallq_shared.jobs.broker import async_client, client
from recallq_shared.protocol import PROTOCOL

KEY = "rq:heartbeats"
"""All protocols share it, so that an operator sees a worker that was not replaced. Add only fields with defaults."""
SILENT_SECONDS = 5
FORGOTTEN_SECONDS = 300


class Heartbeat(msgspec.Struct, kw_only=True):
    name: str
    state: WorkerState
    queues: list[str]
    """The queues that it was started for."""
    consuming: list[str]
    """The queues that it takes tasks from now."""
    concurrency: int
    busy: int
    tasks: int
    memory_bytes: int
    version: str
    protocol: int
    last_command: int
    """The number of the last command that has taken effect."""
    started_at: float
    at: float = 0

    @property
    def takes_commands(self) -> bool:
        return self.protocol == PROTOCOL and self.state in ("serving", "draining", "drained")


_decode = msgspec.json.Decoder(Heartbeat).decode


def beat(heartbeat: Heartbeat) -> None:
    seconds, microseconds = client().time()
    heartbeat.at = seconds + microseconds / 1e6
    client().hset(KEY, heartbeat.name, msgspec.json.encode(heartbeat))


def leave(name: str) -> None:
    client().hdel(KEY, name)


async def known() -> list[Heartbeat]:
    """All workers, sorted by name. One that died without signing off is `silent` for a while, and then forgotten."""
    pipeline = async_client().pipeline(transaction=False)
    pipeline.time()
    pipeline.hvals(KEY)
    (seconds, microseconds), stored = await pipeline.execute()
    now = seconds + microseconds / 1e6
    beats = sorted(map(_decode, stored), key=lambda beat: beat.name)
    if gone := [beat.name for beat in beats if now - beat.at > FORGOTTEN_SECONDS]:
        await async_client().hdel(KEY, *gone)
    for beat in beats:
        if now - beat.at > SILENT_SECONDS:
            beat.state, beat.consuming, beat.busy = "silent", [], 0
    return [beat for beat in beats if beat.name not in gone]


async def alive() -> list[Heartbeat]:
    """The workers that take tasks, from those of their queues that are not paused."""
    return [beat for beat in await known() if beat.state == "serving" and beat.protocol == PROTOCOL]
