"""The queues, slots and workers as they stand now."""

from datetime import UTC, datetime
from typing import cast

from recallq.wire.fleet import Backlog, Fleet, Queue, RedisLoss, SlotHolder, Worker
from recallq.wire.jobs import Waiting
from recallq.wire.queues import QUEUES
from recallq_shared.jobs import heartbeats, outages
from recallq_shared.jobs.broker import async_client, key
from recallq_shared.jobs.heartbeats import Heartbeat
from recallq_shared.jobs.queues import READ_CONTROLS, controls_of
from recallq_shared.jobs.runs import survey
from recallq_shared.jobs.runs.survey import Load
from recallq_shared.storage.database import async_primary, named_queries

SQL = named_queries(__file__)


async def overview() -> Fleet:
    pressure, beats = await survey.pressure(), await heartbeats.known()
    waiting = [list(pressure.backlogs), list(pressure.backlogs.values())]
    controls = controls_of(await async_primary().rows(READ_CONTROLS))
    [(due, begun, oldest, dead)] = await async_primary().rows(SQL["durable"])
    backlogs = await async_primary().rows(SQL["backlogs"], waiting)
    losses = await async_primary().rows(SQL["redis_losses"])
    met = [outage for (outage,) in await async_primary().rows(SQL["outages"])]
    reported = [outage.document() for outage in (await outages.current_async()).values()]
    loads = pressure.queues | {"ingest": Load(queued=due, running=begun, oldest_ms=1000 * (oldest or 0))}

    async def queue(name: str) -> Queue:
        (slots, paused), load = controls[name], loads.get(name, Load())
        return Queue(
            name=name,
            paused=paused,
            depth=round(load.queued),
            oldest_seconds=round(load.oldest_ms / 1000, 3) if load.queued else None,
            running=round(load.running),
            waiting_for_slot=round(load.waiting_for_slot),
            workers=sum(name in beat.consuming for beat in beats),
            slots=slots,
            slot_holders=await _holders(name, pressure.now) if slots else [],
        )

    return Fleet(
        at=moment(pressure.now / 1000),
        queues=[await queue(name) for name in QUEUES],
        workers=[worker_of(beat) for beat in beats],
        backlogs=[Backlog(brain=name, recalls=recalls, durable_jobs=durable) for name, recalls, durable in backlogs],
        dead_jobs=dead,
        unfinished_recalls=sum(pressure.backlogs.values()),
        redis_losses=[
            RedisLoss(last_seen_at=seen, noticed_at=noticed, unfinished_recalls=unfinished, reported_lost=reported)
            for seen, noticed, unfinished, reported in losses
        ],
        outages=list({outage["detail"]: Waiting(**outage) for outage in met + reported}.values()),
    )


def worker_of(beat: Heartbeat) -> Worker:
    return Worker(
        name=beat.name,
        state=beat.state,
        queues=beat.queues,
        concurrency=beat.concurrency,
        busy=beat.busy,
        tasks=beat.tasks,
        memory_bytes=beat.memory_bytes,
        version=beat.version,
        protocol=beat.protocol,
        started_at=moment(beat.started_at),
        heartbeat_at=moment(beat.at),
    )


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


async def _holders(queue: str, now: float) -> list[SlotHolder]:
    leases = await async_client().zrangebyscore(key(f"slots:{queue}"), now, "+inf", withscores=True)
    holders = []
    for holder, expiry in cast(list[tuple[bytes, float]], leases):
        _brain, job, stage, _attempt, worker = holder.decode().split(" ", 4)
        holders.append(SlotHolder(job=job, stage=stage, worker=worker, expires_at=moment(expiry / 1000)))
    return holders
