"""The jobs of all brains as one list, newest first: recalls from Redis, and durable jobs from PostgreSQL."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Any, NamedTuple, Self

from psycopg.rows import dict_row

from recallq.wire.base import Page
from recallq.wire.fleet import FleetJob
from recallq.wire.jobs import Status
from recallq_api.jobs import durable, recalls
from recallq_shared.jobs import outages
from recallq_shared.jobs.durable import PREFIX
from recallq_shared.jobs.queues import INGEST_IS_PAUSED
from recallq_shared.jobs.runs import jobs, survey
from recallq_shared.jobs.runs.jobs import Report
from recallq_shared.problems import invalid, not_found
from recallq_shared.storage.database import async_primary, named_queries

SQL = named_queries(__file__)
MAX_SEARCHES = 20
"""After this many searches a page is returned short, with its cursor. That happens if few recalls pass the filter."""

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_COMMON = (
    "id",
    "kind",
    "status",
    "error",
    "waiting",
    "stages",
    "progress",
    "submitted_at",
    "deadline_at",
    "finished_at",
)


@dataclass(frozen=True, slots=True)
class Filter:
    status: Status | None = None
    brain: str | None = None
    kind: str | None = None
    dead: bool = False
    partial: bool = False
    min_ms: float = 0
    finished_from: datetime | None = None
    finished_before: datetime | None = None


class Position(NamedTuple):
    """A place in the list."""

    microsecond: int
    id: str

    @classmethod
    def of(cls, job: FleetJob) -> Self:
        return cls((job.submitted_at - _EPOCH) // _MICROSECOND, job.id)

    @classmethod
    def parse(cls, cursor: str | None) -> Self:
        microsecond, _, job_id = (cursor or f"{2**53}").partition(":")
        if not (microsecond.isascii() and microsecond.isdigit() and len(microsecond) <= 16):
            raise invalid("after", "must be the `next` of an earlier page")
        return cls(int(microsecond), job_id)

    def __str__(self) -> str:
        return f"{self.microsecond}:{self.id}"


async def list_jobs(wanted: Filter, after: str | None, limit: int) -> Page[FleetJob]:
    start = Position.parse(after)
    found, reached = ([], None) if wanted.dead else await _recalls(wanted, start, limit + 1)
    found += [] if wanted.partial else await _durable_jobs(wanted, start, limit + 1)
    # Stop where the search of recalls stopped: older durable jobs would be listed without the recalls between them.
    horizon = Position(reached or 0, "")
    items = sorted((job for job in found if Position.of(job) >= horizon), key=Position.of, reverse=True)
    last = Position.of(items[limit - 1]) if len(items) > limit else horizon if reached else None
    return Page(items=items[:limit], next=last and str(last))


async def read_job(job_id: str) -> FleetJob:
    if job_id.startswith(PREFIX):
        if rows := await _select(["id"], {"id": job_id, "limit": 1}):
            return rows[0]
    elif report := await jobs.read(job_id, with_result=False):
        return _of_report(report)
    raise not_found("job")


async def _recalls(wanted: Filter, start: Position, limit: int) -> tuple[list[FleetJob], int | None]:
    found: list[FleetJob] = []
    finished_from = wanted.finished_from.timestamp() * 1000 if wanted.finished_from else None
    finished_before = wanted.finished_before.timestamp() * 1000 if wanted.finished_before else None
    # What ended before some time was submitted before it.
    reached: int | None = min(start.microsecond, ceil(finished_before * 1000)) if finished_before else start.microsecond
    for _ in range(MAX_SEARCHES):
        if not reached or len(found) >= limit:
            break
        search = survey.Search(
            before=reached,
            limit=limit - len(found),
            status=wanted.status,
            brain=wanted.brain,
            kind=wanted.kind,
            partial=wanted.partial,
            min_ms=wanted.min_ms,
            finished_from=finished_from,
            finished_before=finished_before,
        )
        reports, reached = await survey.search(search)
        found += map(_of_report, reports)
    return found, reached


async def _durable_jobs(wanted: Filter, start: Position, limit: int) -> list[FleetJob]:
    given = asdict(wanted)
    position = {"at": _EPOCH + start.microsecond * _MICROSECOND, "id": start.id, "limit": limit}
    return await _select(["before", *(name for name, value in given.items() if value)], given | position)


async def _select(conditions: list[str], params: dict[str, Any]) -> list[FleetJob]:
    query = SQL["jobs"].format(
        conditions=" AND ".join(SQL[name] for name in conditions), ingest_is_paused=INGEST_IS_PAUSED
    )
    async with async_primary().connection() as connection, connection.cursor(row_factory=dict_row) as cursor:
        # Not prepared: which index serves depends on the values.
        rows = await (await cursor.execute(query, params, prepare=False)).fetchall()
        for row in rows:
            await durable.add_refused(cursor, row)
    known = await outages.current_async()
    return [_of_row(row, known) for row in rows]


def _of_row(row: dict[str, Any], known: dict[str, outages.Outage]) -> FleetJob:
    document = durable.document(row, known)
    return _job(
        document,
        durable=True,
        brain=row["brain"],
        token=row["token_id"],
        dead=row["dead"],
        retriable=bool(document["waiting"] and not row["paused"]) or (row["status"] == "failed" and _can_reopen(row)),
        elapsed_ms=round(((row["finished_at"] or row["now"]) - row["submitted_at"]).total_seconds() * 1000, 2),
    )


def _can_reopen(row: dict[str, Any]) -> bool:
    """An import's archive is not kept. In an erased brain, only the service's own jobs go on."""
    return bool(row["kind"] != "import" and (row["brain"] or row["token_id"] is None))


def _of_report(report: Report) -> FleetJob:
    job, run, document = report.job, report.run, recalls.document(report)
    for stage, state in zip(document["stages"], run.stages if run else (), strict=False):
        stage |= {"worker": state.worker, "cause": state.lost}
    return _job(
        document,
        durable=False,
        brain=job.brain_name,
        token=job.token,
        cached=job.cached,
        partial=report.status == "succeeded" and any(stage["status"] == "failed" for stage in document["stages"]),
        retriable=report.status in ("failed", "cancelled") and run is not None,
        joined_at_ms=round(job.submitted - run.started, 2) if run and job.shared else 0,
        elapsed_ms=round((job.finished or report.now) - job.submitted, 2),
    )


def _job(document: dict[str, Any], **more: object) -> FleetJob:
    return FleetJob.model_validate({name: document.get(name) for name in _COMMON} | more)
