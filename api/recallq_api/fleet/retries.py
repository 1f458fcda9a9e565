"""What an operator does about a job that did not succeed."""

from datetime import timedelta

import msgspec
from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from recallq.wire.fleet import FleetJob
from recallq_api import audit
from recallq_api.auth import Caller, access_of, identify
from recallq_api.jobs import recalls
from recallq_api.recall.admit import plan_at
from recallq_shared.jobs import durable, lanes, outages
from recallq_shared.jobs.plans import Plan
from recallq_shared.jobs.runs import jobs, survey
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import named_queries, primary
from recallq_shared.storage.timeline import is_on_timeline

SQL = named_queries(__file__)


async def retry(request: Request, caller: Caller, job: FleetJob) -> str:
    """Returns the ID of the job to watch. A durable job goes on from where it stopped; a recall is asked anew."""
    if job.waiting and job.retriable:
        await run_in_threadpool(_hurry, caller, job)
        return job.id
    if job.status not in ("failed", "cancelled") or (job.durable and job.status == "cancelled"):
        allowed = (
            "a job that has failed or waits out an outage" if job.durable else "a recall that failed or was cancelled"
        )
        raise _conflict(f"This job's status is {job.status}. Only {allowed} can be retried.")
    if not job.durable:
        retried = await _ask_again(request, job.id)
        await run_in_threadpool(_record, caller, job)
        return retried
    if job.kind == "import":
        raise _conflict("An archive is not kept once its import has failed. Import it again.")
    if not await run_in_threadpool(_change, "reopen", "job.retry", caller, job):
        raise _conflict("This job's brain has been erased, or the job is already being retried.")
    await run_in_threadpool(durable.wake)
    return job.id


async def dismiss(caller: Caller, job: FleetJob) -> None:
    if not await run_in_threadpool(_change, "dismiss", "job.dismiss", caller, job):
        raise _conflict("Only a durable job that has failed can be dismissed.")


def _change(query: str, action: str, caller: Caller, job: FleetJob) -> bool:
    with primary().connection() as connection, connection.transaction():
        if changed := connection.execute(SQL[query], [job.id]).rowcount:
            audit.record(connection, caller.token_id, action, job.brain, job=job.id)
    return bool(changed)


def _hurry(caller: Caller, job: FleetJob) -> None:
    """The operator believes the cause mended. If it is not, the next try reports it again."""
    _change("hurry", "job.retry", caller, job)
    for (lane,) in primary().execute(SQL["lane"], [job.id]):
        outages.end(outages.subjects_of(lanes.model_of(lane)))
    durable.wake()


def _record(caller: Caller, job: FleetJob) -> None:
    with primary().connection() as connection:
        audit.record(connection, caller.token_id, "job.retry", job.brain, job=job.id)


async def _ask_again(request: Request, job_id: str) -> str:
    report = await jobs.read(job_id, with_result=False)
    if report is None:
        raise not_found("job")
    access = access_of(await identify(request, report.job.brain), "admin")
    plan = await survey.plan_of(report.job.run)
    if plan is None or access.brain.erased_epoch > report.job.latest_epoch:
        raise _conflict("An erasure in this brain has dropped the recall's request. Only its caller can ask again.")
    if not await is_on_timeline(plan.view.brain, plan.view.latest_epoch, plan.view.stamp):
        raise _conflict("The database has gone back in time since this recall. Only its caller can ask again.")
    reply = await recalls.submit(request, access, report.job.kind, _replanned(plan, access.brain), wait=0)
    return reply.headers["Location"].rpartition("/")[2]


def _replanned(plan: Plan, brain: BrainState) -> Plan:
    """The same plan at the brain's latest epoch, unless it was tied to an earlier time, round or snapshot."""
    was = plan.view
    view = was.caught_up(brain)
    about_now = was.epoch == was.latest_epoch and plan.options.reference_time > was.now - timedelta(seconds=1)
    if about_now and not (plan.prior.rounds or was.filters.snapshots):
        view = msgspec.structs.replace(view, epoch=brain.epoch, last_item=brain.last_item)
    asked = ("queries", "last_turns", "dropped", "exact", "prior", "exploration")
    return plan_at(brain, view, plan.options, **{name: getattr(plan, name) for name in asked})


def _conflict(detail: str) -> ProblemError:
    return ProblemError(409, "job_state_conflict", detail)
