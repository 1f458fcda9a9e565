"""Submitting a plan, and delivering its job."""

import secrets
import time
from datetime import UTC, datetime

import msgspec
from fastapi import Request, Response

from recallq_api.auth import Access, access_of, identify
from recallq_api.jobs import recall_ids
from recallq_api.jobs.owners import Epochs, authorise_viewer
from recallq_api.jobs.replies import UNFINISHED, JobDocument, job_reply, submitter_of
from recallq_api.jobs.waiting import Watch, watching
from recallq_api.jobs.withholding import ERASED, why_withheld
from recallq_api.recall.rounds import round_of
from recallq_api.shedding import end_turn
from recallq_shared.access.scopes import user_digest
from recallq_shared.jobs import durable
from recallq_shared.jobs.plans import Plan, cache_key, caught_up, deadline_seconds, stages_of
from recallq_shared.jobs.runs import KEPT_SECONDS, RUN_ID_LENGTH, jobs, losses
from recallq_shared.jobs.runs.jobs import JobState, Report, StageState, Submission
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.settings import settings
from recallq_shared.storage.timeline import is_on_timeline, rewound

PROVIDER_WIDTH = 8
"""Runs that wait on an embedding service leave the workers idle, so more of them are released at once."""

SUBMITS = 3
"""How often a plan is offered to Redis, if erasures keep overtaking it."""

LOST = ProblemError(
    503, "job_lost", "The record of this recall was lost with Redis. Nothing stored is affected. Ask again."
)


async def submit(
    request: Request, access: Access, kind: str, plan: Plan, wait: float, seconds: float | None = None
) -> Response:
    """Admit the plan, which may ask for fewer `seconds` than its stages allow, and answer with its job."""
    job_id = await recall_ids.issue(access.brain.id, access.token_id)
    with watching(job_id, wait) as watch:
        for _ in range(SUBMITS):
            submission = await _submission(request, access, job_id, kind, plan, seconds)
            submission.job.listeners = {watch.channel: True} if watch.channel else None
            report = await jobs.submit(submission, msgspec.json.encode(plan))
            if report != "erased":
                break
            access, plan = await _after_purge(request, access, plan)
        if isinstance(report, str):
            raise _refusal(report)
        end_turn(request.scope)
        if report is None or report.id == job_id:
            epochs = Epochs(access.brain.epoch, access.brain.stamp, access.brain.erased_epoch)
            job = await _deliver(request, job_id, report, watch, epochs)
            return job_reply(job, submitted=True)
    return job_reply(await read(request, report.id, wait), submitted=True)


async def read(request: Request, job_id: str, wait: float, *, cancel: bool = False) -> JobDocument:
    recall_id = await recall_ids.decode(job_id)
    if recall_id is None:
        raise not_found("job")
    epochs = await authorise_viewer(request, recall_id.brain_id, recall_id.token_id)
    if epochs is None:
        raise not_found("job")
    with watching(job_id, wait) as watch:
        report = await (jobs.cancel(job_id) if cancel else jobs.read(job_id, listener=watch.channel))
        if report is None and time.time() > recall_id.issued_at + KEPT_SECONDS:
            raise not_found("job")
        return await _deliver(request, job_id, report, watch, epochs)


async def _submission(
    request: Request, access: Access, job_id: str, kind: str, plan: Plan, seconds: float | None
) -> Submission:
    stages, by = stages_of(plan), await submitter_of(request, access.brain.id)
    allowed = deadline_seconds(stages)
    job = JobState(
        kind=kind,
        run=secrets.token_hex(RUN_ID_LENGTH // 2),
        brain=access.brain.id,
        brain_name=access.brain.name,
        token=access.token_id,
        latest_epoch=plan.view.latest_epoch,
        stamp=plan.view.stamp,
        user=user_digest(plan.view.filters.scope.get("user_id")),
    )
    return Submission(
        id=job_id,
        job=job,
        brain=str(access.brain.id),
        key=cache_key(plan),
        fresh="no-cache" in request.headers.get("cache-control", "").lower(),
        stages=stages,
        deadline=1000 * min(seconds or allowed, allowed),
        graph_budget=1000 * settings().graph_budget_seconds,
        max_waiting=settings().max_waiting_recalls,
        width=PROVIDER_WIDTH if model_in_use(plan.space.model).paid else 1,
        idempotency_key=by.key_in_redis,
        request_digest=by.request_digest.hex() if by.request_digest else None,
    )


async def _after_purge(request: Request, access: Access, plan: Plan) -> tuple[Access, Plan]:
    """Redis says that a purge has been through since the brain was read, and would not come back for this plan."""
    access, view = access_of(await identify(request, access.brain.id), "reader"), plan.view
    if not await is_on_timeline(view.brain, view.latest_epoch, view.stamp):
        raise rewound()
    if access.brain.erased_epoch <= view.latest_epoch:
        # The database knows of no such erasure, so it has gone back in time since that purge.
        await jobs.forget_purge(view.brain)
    return access, caught_up(plan, access.brain)


def _refusal(reason: jobs.Refusal) -> ProblemError:
    if reason == "mismatch":
        return durable.key_reused()
    if reason == "erased":
        return ProblemError(503, "being_erased", "An erasure overtook this submit. Send it again.", retry_after=0)
    detail = f"This brain already has {settings().max_waiting_recalls} recalls waiting. Try again shortly."
    return ProblemError(429, "too_many_recalls", detail, retry_after=1)


async def _deliver(request: Request, job_id: str, report: Report | None, watch: Watch, epochs: Epochs) -> JobDocument:
    waited = False
    while report and report.status in UNFINISHED and await watch.pause((report.look_again_ms + 1) / 1000):
        report, waited = watch.report or await jobs.read(job_id, listener=watch.channel), True
    if report is None:
        await losses.count_lost(job_id)
        return _lost(job_id)
    job = document(report)
    # The token may have been revoked during the wait, or something erased.
    current = await authorise_viewer(request, report.job.brain, report.job.token) if waited else epochs
    if report.status != "succeeded":
        return job
    if withheld := await why_withheld(report, current):
        return job | {"status": "failed", "error": withheld.document()}
    if report.result is None:
        return job | {"status": "failed", "error": (LOST if report.run else ERASED).document()}
    return job | {"result": await _result(report)}


async def _result(report: Report) -> msgspec.Raw:
    """The result's JSON: the fields that differ between the jobs of a run, then the merge stage's bytes."""
    assert report.result is not None
    body = report.result.body()
    own = {"cached": report.job.cached} | ({"iterative": await round_of(report)} if report.result.round_state else {})
    if report.run and report.run.latest_epoch < report.job.latest_epoch:
        # It was made at an earlier epoch, and nothing that the caller may see has changed since.
        members = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
        return msgspec.Raw(msgspec.json.encode({**own, **members, "epoch": report.job.latest_epoch}))
    return msgspec.Raw(msgspec.json.encode(own)[:-1] + b"," + body[1:])


def document(report: Report) -> JobDocument:
    """The job without its result."""
    job, run, error = report.job, report.run, report.job.error
    return {
        "id": report.id,
        "kind": job.kind,
        "status": report.status,
        "result": None,
        "error": error
        and ProblemError(error["status"], error["code"], error["detail"], stage=error.get("stage")).document(),
        "stages": [_stage(s, report.now - run.started) for s in run.stages] if run and not job.cached else [],
        "submitted_at": _moment(job.submitted),
        "deadline_at": _moment(job.deadline),
        "finished_at": job.finished and _moment(job.finished),
    }


def _lost(job_id: str) -> JobDocument:
    empty: JobDocument = {"result": None, "stages": [], "submitted_at": None}
    return {"id": job_id, "kind": "recall", "status": "failed", "error": LOST.document(), **empty}


def _stage(stage: StageState, elapsed: float) -> JobDocument:
    def spent(counted: float, status: str) -> float:
        return round(max(counted + (elapsed - stage.since if stage.status == status else 0), 0), 2)

    return {
        "name": stage.name,
        "status": stage.status,
        "attempts": stage.attempts,
        "queued_at_ms": stage.queued_at and round(stage.queued_at, 2),
        "queue_wait_ms": spent(stage.queue_wait, "queued"),
        "slot_wait_ms": spent(stage.slot_wait, "waiting_for_slot"),
        "run_ms": spent(stage.run, "running"),
    }


def _moment(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
