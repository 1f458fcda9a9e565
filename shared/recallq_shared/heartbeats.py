"""Which workers are alive, and what they serve."""

import msgspec

from recallq_shared.broker import async_client, client

KEY = "rq:workers"
ALIVE_SECONDS = 5
FORGOTTEN_SECONDS = 300


class Heartbeat(msgspec.Struct):
    name: str
    queues: list[str]
    concurrency: int
    busy: int
    started_at: float
    at: float = 0


def beat(heartbeat: Heartbeat) -> None:
    heartbeat.at = client().time()[0]
    client().hset(KEY, heartbeat.name, msgspec.json.encode(heartbeat))


def leave(name: str) -> None:
    client().hdel(KEY, name)


async def alive() -> list[Heartbeat]:
    now, _ = await async_client().time()
    beats = [msgspec.json.decode(beat, type=Heartbeat) for beat in await async_client().hvals(KEY)]
    if gone := [beat.name for beat in beats if now - beat.at > FORGOTTEN_SECONDS]:
        await async_client().hdel(KEY, *gone)
    return [beat for beat in beats if now - beat.at <= ALIVE_SECONDS]
