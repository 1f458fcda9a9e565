"""Submitting and reading durable jobs."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from psycopg import AsyncCursor
from psycopg.rows import dict_row

from recallq_api import auth
from recallq_api.jobs.owners import require_viewer
from recallq_api.jobs.replies import UNFINISHED, JobDocument, job_reply
from recallq_api.jobs.waiting import announced_just_now, watching
from recallq_api.turns import turn
from recallq_shared.jobs import durable, lanes, outages
from recallq_shared.jobs.queues import INGEST_IS_PAUSED
from recallq_shared.problems import forbidden, not_found
from recallq_shared.storage.database import Connection, async_primary, named_queries

SQL = named_queries(__file__)
_JOB = {
    credential: SQL["job"].format(
        caller=auth.SQL["caller"].format(credential=auth.SQL[credential], brain=SQL["brain_of_job"]),
        ingest_is_paused=INGEST_IS_PAUSED,
    )
    for credential in auth.CREDENTIALS
}
YOUNG = timedelta(seconds=1)
"""A job that was just submitted is spared the look for outages."""


async def submit(request: Request, wait: float, store: Callable[[Connection], str]) -> Response:
    """Run `store`, which creates a job and returns its ID, in one transaction, and answer with that job."""
    async with turn(request, "jobs_pool"):
        job_id, is_new = await run_in_threadpool(_commit, store)
    return job_reply(await read(request, job_id, wait, is_new=is_new), submitted=True)


async def start(request: Request, store: Callable[[Connection], str]) -> str:
    async with turn(request, "jobs_pool"):
        return (await run_in_threadpool(_commit, store))[0]


def _commit(store: Callable[[Connection], str]) -> tuple[str, bool]:
    """The job's ID, and whether it is new: an idempotency key may name an earlier one."""
    try:
        with durable.pool().connection() as connection, connection.transaction():
            job_id = store(connection)
    except durable.RepeatedError as repeated:
        return repeated.job_id, False
    durable.wake()
    return job_id, True


async def read(request: Request, job_id: str, wait: float, *, is_new: bool = False) -> JobDocument:
    """A job that this request has just made is waited for before it is first read."""
    with watching(job_id, wait) as watch:
        if is_new and not announced_just_now(job_id):
            await watch.pause()
        row = await _row(request, job_id)
        while row["status"] in UNFINISHED and await watch.pause():
            row = await _row(request, job_id)
    may_wait = row["status"] in UNFINISHED and row["now"] - row["submitted_at"] > YOUNG
    return document(row, await outages.current_async() if may_wait else {})


async def cancel(request: Request, job_id: str) -> JobDocument:
    if (await _row(request, job_id))["token_id"] is None:
        raise forbidden("The service runs this job for itself, and it cannot be cancelled.")

    def commit() -> None:
        with durable.pool().connection() as connection:
            durable.cancel(connection, job_id)

    await run_in_threadpool(commit)
    return document(await _row(request, job_id), {})


async def _row(request: Request, job_id: str) -> dict[str, Any]:
    """Each read authenticates the caller again, since a token may be revoked during a wait."""
    credential, digest = await auth.credential_of(request)
    async with async_primary().connection() as connection, connection.cursor(row_factory=dict_row) as cursor:
        row = await (await cursor.execute(_JOB[credential], {"job": job_id, "digest": digest})).fetchone()
        if row is None:
            raise not_found("job")
        if row["caller_id"] is None:
            raise auth.unauthorized()
        require_viewer(row["caller_id"], row["caller_role"], row["caller_pin"], row["token_id"])
        await add_refused(cursor, row)
        if (row["kind"], row["status"]) == ("files", "succeeded"):
            row |= await (await cursor.execute(SQL["files"], [job_id])).fetchone() or {}
    return row


async def add_refused(cursor: AsyncCursor[dict[str, Any]], row: dict[str, Any]) -> None:
    """If an embedding service refused some of the job's texts, add their sources to its row."""
    if row["error"] and row["error"]["code"] == "embedding_refused":
        row |= await (await cursor.execute(SQL["refused"], [row["id"]])).fetchone() or {}


def document(row: dict[str, Any], known: Mapping[str, outages.Outage]) -> JobDocument:
    """From a row of `jobs`, with `now` and any `sources` beside it."""
    status, result = row["status"], row["result"]
    if status == "succeeded" and (row.get("sources") or row["kind"] == "ingest"):
        result = (result or {}) | {"sources": row.get("sources") or []}
    if status == "succeeded" and row["kind"] == "files":
        result = {"files": row.get("files") or [], "sources": row.get("sources") or []}
    stage = {
        "name": row["kind"],
        "status": "skipped" if status == "cancelled" else status,
        "attempts": max(row["attempts"], int(row["started_at"] is not None)),
        "queued_at_ms": 0,
        "queue_wait_ms": round(_waited_ms(row), 2),
        "slot_wait_ms": 0,
        "run_ms": round(row["run_ms"], 2),
    }
    same = {name: row[name] for name in ("id", "kind", "status", "submitted_at", "finished_at", "warnings")}
    progress = {"done": row["done"], "total": row["total"]}
    causes = {"error": _error(row), "waiting": _waiting(row, known) if status in UNFINISHED else None}
    return same | causes | {"result": result, "stages": [stage], "progress": progress}


def _is_in_a_step(row: dict[str, Any]) -> bool:
    return bool(row["status"] == "running" and row["attempts"])


def _waited_ms(row: dict[str, Any]) -> float:
    """All the time in which no step ran. A step's time is known only once it ends, so until then less is counted."""
    if _is_in_a_step(row) and not row["waiting"]:
        until, ran_ms = row["started_at"], 0
    else:
        until, ran_ms = row["finished_at"] or row["now"], row["run_ms"]
    return float(max((until - row["submitted_at"]).total_seconds() * 1000 - ran_ms, 0))


def _error(row: dict[str, Any]) -> dict[str, Any] | None:
    """The sources at fault are named at each delivery, and not in what is stored, so that an erased one is not."""
    error: dict[str, Any] | None = row["error"]
    if error is None or not (refused := row.get("refused")):
        return error
    names = [f"`{at['id']}`" + (f" (message `{at['message_id']}`)" if at["message_id"] else "") for at in refused]
    return error | {"detail": f"{error['detail']} Refused: {', '.join(names)}."}


def _waiting(row: dict[str, Any], known: Mapping[str, outages.Outage]) -> dict[str, Any] | None:
    """A pause; or what the job itself last met; or else what others have met, which it is kept from trying for."""
    if row["paused"] and not _is_in_a_step(row):
        return outages.queue_paused().document()
    if row["waiting"]:
        return {**row["waiting"], "retry_at": row["due_at"] if row["status"] == "queued" else row["now"]}
    return next(iter(outages.affecting(known, lanes.model_of(row["lane"]))), None)
