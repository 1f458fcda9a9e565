"""The ingest job: the words of the versions that a write stored are published, and then their vectors follow.

The payload's `published` is the position of the first source whose words may not be in. Progress counts the sources
that have their vectors too.
"""

from functools import partial

from recallq_shared.checkpoints import checking, once_a_second
from recallq_shared.jobs import durable, lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.jobs.outages import OutageError
from recallq_shared.problems import ProblemError
from recallq_shared.sources.unindexed import text_refused
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import Connection, named_queries, primary
from recallq_workers.ingest.indexing import StaleError
from recallq_workers.ingest.publishing import PendingVersion, publish
from recallq_workers.ingest.vectors import SMALL_ITEMS, Owner, embed_some, refused_positions

SQL = named_queries(__file__)
SMALL_BYTES = 16 * 1024
STEP_BYTES = 256 * 1024
STEP_SOURCES = 500
"""A step takes about a second. A larger source is taken by itself."""


def publish_sources(step: Step) -> More | Finished:
    outcome = index_sources(step)
    if isinstance(outcome, More | Finished):
        return outcome
    if outcome:
        with primary().connection() as connection:
            model = read_brain_state(connection, step.brain_id).space.model
        raise text_refused(model, f"sources[{outcome[0]}]")
    return Finished()


def index_sources(step: Step) -> More | Finished | list[int]:
    """Take one step. The last returns the positions of the sources in which the embedding service refused a text.

    A step that publishes the whole write with its vectors also ends the job, in the same transaction.
    """
    # After a failure, one source at a time: those before the one at fault still go in.
    limit = STEP_SOURCES if step.attempts == 1 else 1
    with lanes.pool_for(step).connection() as connection:
        asked = [step.job_id, step.payload.get("published", 0), limit + 1]
        waiting = [PendingVersion(*row) for row in connection.execute(SQL["due"], asked)]
        if taken := first_few(waiting[:limit]):
            is_small = len(waiting) <= SMALL_ITEMS and sum(due.size for due in waiting) <= SMALL_BYTES
            if not is_small:
                lanes.require(step, lanes.BULK)
            dues = list({due.source_id: due for due in taken}.values())
            is_all = len(waiting) == len(taken) == step.total and not any(due.lacks_vectors for due in taken)
            if_embedded = partial(durable.succeed, connection, step) if is_all else None
            try:
                with checking(once_a_second(partial(_require_unerased, connection, dues))):
                    is_embedded = publish(connection, step.brain_id, dues, if_embedded)
            except StaleError:
                return More(0, step.total)
            if len(taken) < len(waiting):
                return More(0, step.total, {"published": waiting[len(taken)].position})
            if is_embedded and is_all:
                return Finished(recorded=True)
    return _embed(step)


def _require_unerased(connection: Connection, dues: list[PendingVersion]) -> None:
    if connection.execute(SQL["unerased"], [[due.source_id for due in dues]]).rowcount < len(dues):
        raise StaleError


def first_few(waiting: list[PendingVersion]) -> list[PendingVersion]:
    """As many as make a step."""
    size = 0
    for count, due in enumerate(waiting):
        size += due.size
        if count and size > STEP_BYTES:
            return waiting[:count]
    return waiting


def _embed(step: Step) -> More | list[int]:
    done = step.payload.get("embedded", 0)
    try:
        unfinished = embed_some(step, Owner("sources", done))
    except lanes.OtherLaneError as move:
        return More(done, step.total, {"published": step.total, "embedded": done}, lane=move.lane)
    except ProblemError as problem:
        if problem.status == 424 and not isinstance(problem, OutageError):
            _leave_to_embed_job(step.brain_id)
        raise
    if unfinished:
        progress = {"published": step.total, "embedded": unfinished.position}
        return More(unfinished.position, step.total, progress, unfinished.after_seconds)
    with primary().connection() as connection:
        return refused_positions(connection, step.job_id)


def _leave_to_embed_job(brain_id: int) -> None:
    """The writer is told at once of a wrong key or address. The vectors follow by themselves once it is mended."""
    with primary().connection() as connection:
        if not connection.execute(SQL["embed_job_waits"], [brain_id]).rowcount:
            durable.create(connection, brain_id, "embed")
