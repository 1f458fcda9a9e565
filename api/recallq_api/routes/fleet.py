"""Operating the fleet. Every route needs a fleet admin, and every change is audited."""

from contextlib import suppress
from typing import Annotated

import psycopg
import redis
from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from recallq.wire.base import BrainName, Moment, Page
from recallq.wire.fleet import Activity, Fleet, FleetJob, Queue, QueueChange, Worker, WorkerChange
from recallq.wire.jobs import Status
from recallq.wire.queues import CHANNEL_QUEUES, QueueName
from recallq_api import audit
from recallq_api.auth import Caller, FleetAdmin
from recallq_api.fleet import jobs, retries
from recallq_api.fleet.activity import activity
from recallq_api.fleet.overview import overview, worker_of
from recallq_api.routing import After, guarded_router
from recallq_shared.jobs import commands, heartbeats
from recallq_shared.jobs.queues import SPECS
from recallq_shared.jobs.runs import upkeep
from recallq_shared.problems import ProblemError, invalid
from recallq_shared.storage.database import named_queries, primary

SQL = named_queries(__file__)
router = guarded_router("fleet")


@router.get("/fleet")
async def read_fleet(_: FleetAdmin) -> Fleet:
    """The queues, their slots and the workers, as they stand now."""
    return await overview()


@router.get("/fleet/activity")
async def read_activity(_: FleetAdmin, minutes: Annotated[int, Query(ge=1, le=60)] = 15) -> Activity:
    """Recalls over the last minutes: throughput, latency and cache hits."""
    return await activity(minutes)


@router.patch("/fleet/queues/{name}")
async def change_queue(caller: FleetAdmin, name: QueueName, body: QueueChange) -> Queue:
    """Pause or resume a queue, or change its limit of read slots. It answers once the live workers have followed."""
    if body.slots and name not in CHANNEL_QUEUES:
        raise invalid("slots", f"is only for the queues that take read slots: {', '.join(CHANNEL_QUEUES)}")

    def commit() -> None:
        with primary().connection() as connection, connection.transaction():
            connection.execute(
                SQL["change_queue"], body.model_dump() | {"name": name, "default_slots": SPECS[name].slots}
            )
            audit.record(connection, caller.token_id, "queue.change", queue=name, **body.model_dump(exclude_none=True))

    async def read() -> Queue:
        return next(queue for queue in (await overview()).queues if queue.name == name)

    before = await read()  # so that a failure of Redis is reported while nothing has changed
    await run_in_threadpool(commit)
    # The change now stands, and the workers find it within a second even if they cannot be told.
    with suppress(redis.RedisError, psycopg.OperationalError):
        await commands.send()
        return await read()
    return before.model_copy(update=body.model_dump(exclude_none=True))


@router.patch("/fleet/workers/{name}")
async def change_worker(caller: FleetAdmin, name: str, body: WorkerChange) -> Worker:
    """Change how many tasks a worker runs at once, drain it, or have it take tasks again."""
    if not (beat := await _heartbeat(name)).takes_commands:
        raise ProblemError(409, "worker_unavailable", f"This worker is {beat.state}, and takes no orders. See its log.")
    await run_in_threadpool(_record, caller, "worker.change", worker=name, **body.model_dump(exclude_none=True))
    if not await commands.send(name, concurrency=body.concurrency, draining=body.draining):
        detail = "The worker has not confirmed the change. Look at it again, and repeat the change if need be."
        raise ProblemError(503, "worker_unresponsive", detail, retry_after=1)
    return worker_of(await _heartbeat(name))


@router.delete("/fleet/cache", status_code=204)
def clear_cache(caller: FleetAdmin) -> None:
    """No later recall is answered from what is cached now."""
    with primary().connection() as connection, connection.transaction():
        audit.record(connection, caller.token_id, "cache.clear", None)
        upkeep.clear_cache()


@router.get("/fleet/jobs")
async def list_jobs(
    _: FleetAdmin,
    status: Status | None = None,
    brain: BrainName | None = None,
    kind: Annotated[str | None, Query(min_length=1, max_length=64)] = None,
    dead: Annotated[bool, Query(description="Only durable jobs that failed and have not been dismissed")] = False,
    partial: Annotated[bool, Query(description="Only recalls that succeeded without a channel that failed")] = False,
    min_ms: Annotated[float, Query(ge=0, le=1e12, description="Only jobs that took, or have taken, this long")] = 0,
    finished_from: Moment | None = None,
    finished_before: Moment | None = None,
    after: After = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Page[FleetJob]:
    """The jobs of all brains, newest first. Cancel one with `DELETE /v1/jobs/{id}`."""
    wanted = jobs.Filter(status, brain, kind, dead, partial, min_ms, finished_from, finished_before)
    return await jobs.list_jobs(wanted, after, limit)


@router.get("/fleet/jobs/{id}")
async def read_fleet_job(_: FleetAdmin, id: str) -> FleetJob:
    return await jobs.read_job(id)


@router.post("/fleet/jobs/{id}/retry", status_code=202)
async def retry_job(request: Request, caller: FleetAdmin, id: str) -> FleetJob:
    """A durable job goes on under its own ID. A recall is asked again as a new job, which is the caller's."""
    return await jobs.read_job(await retries.retry(request, caller, await jobs.read_job(id)))


@router.post("/fleet/jobs/{id}/dismiss")
async def dismiss_job(caller: FleetAdmin, id: str) -> FleetJob:
    """Take a failed durable job off the list of dead ones. It can still be read and retried."""
    await retries.dismiss(caller, await jobs.read_job(id))
    return await jobs.read_job(id)


async def _heartbeat(name: str) -> heartbeats.Heartbeat:
    for beat in await heartbeats.known():
        if beat.name == name:
            return beat
    raise ProblemError(404, "worker_not_found", "There is no such worker. `recallq fleet workers` lists them.")


def _record(caller: Caller, action: str, **details: object) -> None:
    with primary().connection() as connection:
        audit.record(connection, caller.token_id, action, None, **details)
