"""An operator's view of recalls: how many wait on each queue, and the list of recent ones."""

import msgspec

from recallq.wire.jobs import Status
from recallq_shared.jobs.broker import Script, async_client, key
from recallq_shared.jobs.plans import Plan
from recallq_shared.jobs.runs import MACHINE
from recallq_shared.jobs.runs.jobs import Report, decode_report

_survey = Script(__file__, *MACHINE, "survey")


class Load(msgspec.Struct):
    """The stages on one queue. Among very many runs, the counts are estimates."""

    queued: float = 0
    waiting_for_slot: float = 0
    running: float = 0
    oldest_ms: float = 0


class FleetLoad(msgspec.Struct):
    now: float
    queues: dict[str, Load]
    backlogs: dict[int, int]
    """Unfinished jobs, by brain."""


class Search(msgspec.Struct, omit_defaults=True):
    before: int
    """In microseconds."""
    limit: int
    status: Status | None = None
    brain: str | None = None
    kind: str | None = None
    partial: bool = False
    min_ms: float = 0
    finished_from: float | None = None
    """In milliseconds, as is `finished_before`."""
    finished_before: float | None = None


async def pressure() -> FleetLoad:
    return msgspec.json.decode(await _survey.run("pressure"), type=FleetLoad)


def unfinished_recalls() -> int:
    return sum(msgspec.json.decode(_survey("pressure"), type=FleetLoad).backlogs.values())


async def search(wanted: Search) -> tuple[list[Report], int | None]:
    """Some of the newest jobs that match and, if there may be more, the `before` with which to go on."""
    found, reached = await _survey.run("search", msgspec.json.encode(wanted))
    reports = map(decode_report, found)
    return [report for report in reports if wanted.status in (None, report.status)], int(reached) if reached else None


async def plan_of(run: str) -> Plan | None:
    """None once the run has expired, or an erasure has dropped it, or all its jobs have succeeded."""
    plan = await async_client().hget(key(f"run:{run}"), "plan")
    return msgspec.json.decode(plan, type=Plan) if plan else None
