"""Running one stage of a recall: claim it, do its work, and report how that ended."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psycopg
import redis

from recallq.wire.fleet import MAX_CONCURRENCY
from recallq_shared.checkpoints import checking
from recallq_shared.jobs.plans import Plan, caught_up
from recallq_shared.jobs.queues import RECALL_QUEUES, share_of
from recallq_shared.jobs.runs.leases import Lease, LeaseLostError, OverrunError, StageOutput, claim
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import primary
from recallq_shared.storage.timeline import read_stamps
from recallq_shared.telemetry import logs, tracing
from recallq_workers.ranking.matching import Matching
from recallq_workers.runtime.maintenance import Maintenance
from recallq_workers.runtime.stages.base import RunningStage
from recallq_workers.runtime.stages.channels import graph_stage, lexical_stage, semantic_stage
from recallq_workers.runtime.stages.merge import merge_stage
from recallq_workers.runtime.stages.rerank import rerank_stage

log = logging.getLogger(__name__)
MAX_RESTARTS = 5
_companions = ThreadPoolExecutor(MAX_CONCURRENCY, "companion")
"""A stage that is claimed with another runs here. Threads are made only as they are needed."""


def _explore(stage: RunningStage) -> StageOutput:
    # Only the graph queue's workers, and only once they are asked, pay for importing networkx.
    from recallq_workers.runtime.stages.explore import explore_stage

    return explore_stage(stage)


STAGES: dict[str, Callable[[RunningStage], StageOutput]] = {
    "lexical": lexical_stage,
    "semantic": semantic_stage,
    "graph": graph_stage,
    "rerank": rerank_stage,
    "merge": merge_stage,
    "explore": _explore,
}


def run_stage(maintenance: Maintenance, queue: str, run: str, stage: str) -> None:
    """Run the stage that a task names, and then each that follows it on a queue which this worker serves."""
    matchings: dict[int, Matching] = {}
    try:
        leases = claim(run, stage, queue, maintenance.name, _served(maintenance))
        while leases:
            if leases[0].run != run:
                run, matchings = leases[0].run, {}
            leases = _side_by_side(maintenance, leases, matchings)
    except redis.RedisError:
        log.warning("Redis failed a stage; it is sent again if its run survives", exc_info=True, extra={"stage": stage})


def _side_by_side(maintenance: Maintenance, leases: list[Lease], matchings: dict[int, Matching]) -> list[Lease]:
    """Run stages of one run, and return those that the worker has taken next."""

    def finish(lease: Lease) -> list[Lease]:
        logs.job_id.set(lease.job)
        if not (output := _execute(RunningStage(lease, maintenance, matchings), lease)):
            return []
        # After a run's last stage it goes on to the brain's next run, as long as other tasks can find a thread.
        goes_on = output.rests_on is None or maintenance.busy < share_of(maintenance.concurrency)
        return lease.succeed(output, _served(maintenance) if goes_on else ())

    with maintenance.renewing(lambda: [lease.renew() for lease in leases]):
        companions = [_companions.submit(finish, lease) for lease in leases[1:]]
        try:
            following = finish(leases[0])
        finally:
            of_companions = [lease for companion in companions for lease in companion.result()]
    return following + of_companions


def _served(maintenance: Maintenance) -> list[str]:
    return [queue for queue in RECALL_QUEUES if maintenance.takes_tasks(queue)]


def _execute(stage: RunningStage, lease: Lease) -> StageOutput | None:
    """Do the stage's work and return its output, or report why it did not succeed and return None."""
    try:
        with tracing.task_span(stage.work, lease.plan.trace, lease.job, lease.attempt), checking(lease.seconds_left):
            output = STAGES[stage.work](stage)
            lease.seconds_left()
    except LeaseLostError:
        lease.abandon()
    except OverrunError:
        lease.overrun()
    except ProblemError as problem:
        lease.fail(problem)
    except (psycopg.OperationalError, psycopg.errors.SerializationFailure):
        log.warning("the database failed a stage", exc_info=True, extra={"stage": lease.stage})
        detail = f"The {lease.stage} stage could not read the database. Try again shortly."
        lease.fail(ProblemError(503, "database_unavailable", detail), retry=True)
    except redis.RedisError:
        raise
    except Exception:
        if plan := _plan_after_erasure(lease):
            lease.restart(plan)
            return None
        log.exception("a stage failed", extra={"stage": lease.stage})
        detail = f"The {lease.stage} stage failed. Its worker's log has the cause, under the job ID {lease.job}."
        lease.fail(ProblemError(500, "stage_failed", detail))
    else:
        return output
    return None


def _plan_after_erasure(lease: Lease) -> Plan | None:
    """An erasure can take away an item that an earlier stage found. That is no reason for the recall to fail."""
    view = lease.plan.view
    with suppress(psycopg.Error, ProblemError), primary().connection() as connection:
        brain = read_brain_state(connection, view.brain)
        stamp = read_stamps(connection, view.brain, [view.latest_epoch]).get(view.latest_epoch)
        if brain.erased_epoch > view.latest_epoch and stamp == view.stamp and lease.attempt <= MAX_RESTARTS:
            return caught_up(lease.plan, brain)
    return None
