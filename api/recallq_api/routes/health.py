"""Whether the process lives, and whether a recall would succeed."""

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool

from recallq_api.auth import require_migrated
from recallq_api.routing import PublicRoute
from recallq_shared.jobs import heartbeats, outages
from recallq_shared.jobs.queues import READ_CONTROLS, RECALL_QUEUES, SPECS, controls_of
from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import primary

router = APIRouter(tags=["health"], route_class=PublicRoute)
_REQUIRED = [queue for queue in RECALL_QUEUES if SPECS[queue].required]


@router.get("/healthz", openapi_extra={"security": []})
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz", openapi_extra={"security": []})
async def ready() -> dict[str, str]:
    paused = await run_in_threadpool(_paused_queues)
    if stopped := [queue for queue in _REQUIRED if queue in paused]:
        raise _not_ready(f"Paused: {', '.join(stopped)}. Resume with `recallq fleet resume`.")
    served = {queue for worker in await heartbeats.alive() for queue in worker.consuming}
    if idle := [queue for queue in _REQUIRED if queue not in served]:
        raise _not_ready(
            f"No worker serves {', '.join(idle)}. Start `recallq worker --queues {','.join(idle)}`, "
            "or see with `recallq fleet workers` whether one is drained."
        )
    # Recalls go on while writes wait, so the service is still ready.
    if full := (await outages.current_async()).get(outages.DISK):
        return {"status": "ready", "warning": full.problem["code"], "detail": full.problem["detail"]}
    return {"status": "ready"}


def _paused_queues() -> set[str]:
    require_migrated()
    return {name for name, queue in controls_of(primary().execute(READ_CONTROLS)).items() if queue.paused}


def _not_ready(detail: str) -> ProblemError:
    return ProblemError(503, "not_ready", detail, retry_after=1)
