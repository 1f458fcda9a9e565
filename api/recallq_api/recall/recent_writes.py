"""A recall waits a moment for its scope's small writes that are stored and not yet indexed, so that it finds them."""

import time

from fastapi import Request

from recallq.wire.recall import Recall
from recallq_api.auth import Access, access_of, identify
from recallq_api.jobs.waiting import announced_just_now, watching
from recallq_api.recall.admit import effective_scope
from recallq_api.recall.visible_changes import MAX_PENDING
from recallq_api.shedding import end_turn
from recallq_shared.access.eligibility import in_scope
from recallq_shared.jobs import lanes
from recallq_shared.storage.database import async_primary, named_queries

SQL = named_queries(__file__)
WAIT_SECONDS = 1.0
"""Counted from each write. One that takes longer is held up by something, and `coverage` then reports it."""


async def after_recent_writes(request: Request, access: Access, recall: Recall) -> Access:
    """The access, with the brain's state read again if a write may have been published meanwhile."""
    if not access.brain.indexing or recall.knowledge_at:
        return access
    seen = in_scope(await effective_scope(access, recall), "v.scope")
    seconds = min(WAIT_SECONDS, (recall.deadline_seconds or WAIT_SECONDS * 4) / 4)
    params = seen.params | {"brain": access.brain.id, "lane": lanes.QUICK, "seconds": seconds}
    query = SQL["unfinished"].format(in_scope=seen.sql, max_pending=MAX_PENDING)
    rows = await async_primary().rows(query, params, prepare=True)
    started, waits = time.monotonic(), {job_id: left for _, job_id, left in rows if job_id}
    for job_id, left in waits.items():
        end_turn(request.scope)
        with watching(job_id, started + left - time.monotonic()) as watch:
            if not announced_just_now(job_id):
                await watch.pause()
    if waits or any(epoch != access.brain.epoch for epoch, _, _ in rows):
        return access_of(await identify(request, access.brain.id), "reader")
    return access
