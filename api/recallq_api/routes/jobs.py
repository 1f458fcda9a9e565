"""Polling and cancelling jobs of either kind."""

from typing import Any

from fastapi import Request, Response

from recallq.wire.jobs import Job
from recallq_api.jobs import durable, recalls
from recallq_api.jobs.replies import Wait, job_reply
from recallq_api.routing import guarded_router
from recallq_shared.jobs.durable import PREFIX

router = guarded_router("jobs")


@router.get("/jobs/{id}", response_model=Job[dict[str, Any]])
async def read_job(request: Request, id: str, wait: Wait = 0) -> Response:
    return job_reply(await (durable.read if id.startswith(PREFIX) else recalls.read)(request, id, wait))


@router.delete("/jobs/{id}", response_model=Job[dict[str, Any]])
async def cancel_job(request: Request, id: str) -> Response:
    """A job that has ended stays as it is. A cancelled write keeps what it stored; send that again to index it."""
    if id.startswith(PREFIX):
        return job_reply(await durable.cancel(request, id))
    return job_reply(await recalls.read(request, id, 0, cancel=True))
