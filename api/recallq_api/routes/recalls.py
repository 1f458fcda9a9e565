"""Submitting recalls and follow-ups."""

from fastapi import Request, Response

from recallq.wire.jobs import Job
from recallq.wire.recall import Followups, Recall
from recallq.wire.results import Result
from recallq_api.auth import ReadAccess
from recallq_api.jobs import recalls
from recallq_api.jobs.replies import Wait, submit_route
from recallq_api.recall.admit import plan_recall
from recallq_api.recall.recent_writes import after_recent_writes
from recallq_api.recall.rounds import plan_followups
from recallq_api.routing import brain_router

router = brain_router("recall")


@router.post("/recalls", **submit_route(Job[Result]))
async def recall(request: Request, access: ReadAccess, body: Recall, wait: Wait = 0) -> Response:
    """Ask a question. `Cache-Control: no-cache` skips the cache and shared executions."""
    access = await after_recent_writes(request, access, body)
    return await recalls.submit(request, access, "recall", await plan_recall(access, body), wait, body.deadline_seconds)


@router.post("/followups", **submit_route(Job[Result]))
async def follow_up(request: Request, access: ReadAccess, body: Followups, wait: Wait = 0) -> Response:
    """The next round of a two-phase recall. It returns only items that earlier rounds did not."""
    plan, seconds = await plan_followups(access, body)
    return await recalls.submit(request, access, "followups", plan, wait, seconds)
