"""Checking a stored result against the database before each delivery."""

from recallq_api.jobs.owners import Epochs
from recallq_shared.jobs.runs.jobs import Report
from recallq_shared.jobs.runs.upkeep import ANY_ITEM
from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import async_primary, named_queries
from recallq_shared.storage.timeline import is_on_timeline, rewound

SQL = named_queries(__file__)
ERASED = ProblemError(410, "result_erased", "Something that this result rests on has since been erased. Ask again.")


async def why_withheld(report: Report, brain: Epochs | None) -> ProblemError | None:
    """`brain` was read during this request, and is None if it has been erased."""
    job = report.job
    if brain is None:
        return ERASED
    if (job.latest_epoch, job.stamp) == (brain.epoch, brain.stamp):
        return None
    if not await is_on_timeline(job.brain, job.latest_epoch, job.stamp):
        return rewound()
    if brain.erased_epoch <= job.latest_epoch:
        return None
    rests_on = report.result.rests_on if report.result else []
    params = {"brain": job.brain, "since": job.latest_epoch, "until": brain.erased_epoch, "user": job.user}
    async with async_primary().connection() as connection:
        erased = await connection.execute(
            SQL["erased"], params | {"items": rests_on, "any_item": ANY_ITEM}, prepare=True
        )
    return ERASED if erased.rowcount else None
