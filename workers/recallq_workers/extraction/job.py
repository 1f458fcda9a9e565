"""A brain's extraction job, which lasts while it has work, and the chore that starts one."""

import time

from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import Connection, named_queries, one, primary
from recallq_workers.extraction.calls import start_next
from recallq_workers.extraction.storing import store_next
from recallq_workers.ingest.indexing import StaleError

SQL = named_queries(__file__)
STEP_SECONDS = 1
LOOK_AGAIN_SECONDS = 0.5


def extract(step: Step) -> More | Finished:
    """Store what the model has answered, and start the calls that are due. It never waits for an answer."""
    until = time.monotonic() + STEP_SECONDS
    with primary().connection() as connection:
        try:
            while store_next(connection, step.brain_id) or _start_call(connection, step.brain_id):
                if time.monotonic() > until:
                    return More(0, 1)
        except StaleError:
            return More(0, 1)
        is_busy = one(connection.execute(SQL["is_busy"], {"brain": step.brain_id}))[0]
    return More(0, 1, after_seconds=LOOK_AGAIN_SECONDS) if is_busy else Finished()


def _start_call(connection: Connection, brain_id: int) -> bool:
    return start_next(connection, read_brain_state(connection, brain_id))


def start_due_jobs(connection: Connection) -> None:
    for (brain_id,) in connection.execute(SQL["due"]).fetchall():
        durable.create_once(connection, brain_id, "extract")
        durable.wake()
