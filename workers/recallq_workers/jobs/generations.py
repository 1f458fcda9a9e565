"""Generations of the descriptions and postings, from which the knowledge graph's edges are worked out."""

from datetime import datetime, timedelta

import msgspec

from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.storage import postings
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import NEVER, NewItem, changing, lock_brain, terms_of
from recallq_shared.storage.database import Connection, dict_rows, named_queries, one, primary
from recallq_shared.storage.postings import BLOCK_ITEMS
from recallq_shared.text import ANALYSER_VERSION
from recallq_workers.ingest.indexing import ITEM_COLUMNS, entry_of

SQL = named_queries(__file__)
STEP_ITEMS = 1024
KEPT_FOR = timedelta(seconds=120)
"""How long an old generation is kept: longer than the deadline of any recall that may still be reading it."""


def extend(connection: Connection, brain_id: int, job_id: str, language: str | None) -> More | None:
    """One step of building the next generation, beside writes to the one that serves. None once it is swapped in."""
    with connection.transaction():
        brain = lock_brain(connection, brain_id)
        params = {"brain": brain_id, "job": job_id, "serving": brain.generation, "language": language or brain.language}
        connection.execute(SQL["begin"], params)
        holder, generation, language, done = one(connection.execute(SQL["building"], params))
    if holder != job_id:
        return More(0, max(brain.last_item, 1), after_seconds=1)
    if generation == brain.generation:
        return None
    upto = min(done + STEP_ITEMS, brain.last_item)
    params |= {"generation": generation, "after": done, "upto": upto, "never": NEVER}
    described = _described(connection, params)
    with connection.transaction():
        brain = lock_brain(connection, brain_id)
        if brain.last_item - done <= STEP_ITEMS:
            # What was written meanwhile is little, and waiting for a pause in the writes might never end.
            described |= _described(connection, params | {"after": upto, "upto": brain.last_item})
            params["upto"] = upto = brain.last_item
        if not connection.execute(SQL["advance"], params).rowcount:
            return More(done, brain.last_item)
        kept = [(item, described[item]) for (item,) in connection.execute(SQL["unerased"], params) if item in described]
        connection.execute(
            SQL["describe"], [brain_id, generation, [item for item, _ in kept], [body for _, body in kept]]
        )
        postings.add(connection, brain_id, generation, ((item, terms_of(body)) for item, body in kept))
        if upto < brain.last_item:
            return More(upto, brain.last_item)
        with changing(connection, brain_id):
            connection.execute(SQL["swap"], params | {"analyser": ANALYSER_VERSION})
        dropping = {"below": generation, "at": (brain.now + KEPT_FOR).isoformat()}
        durable.create(connection, brain_id, "drop_generations", dropping)
    return None


def _described(connection: Connection, params: dict[str, object]) -> dict[int, bytes]:
    language: str = one(connection.execute(SQL["building"], params))[2]
    rows = dict_rows(connection, SQL["items"].format(columns=ITEM_COLUMNS), params)
    return {row["id"]: entry_of(msgspec.convert(row, NewItem), language)[0].description for row in rows}


def drop_generations(step: Step) -> More | Finished:
    with primary().connection() as connection:
        wait = datetime.fromisoformat(step.payload["at"]) - read_brain_state(connection, step.brain_id).now
        if wait > timedelta():
            return More(0, 1, after_seconds=wait.total_seconds())
        # Postings first: a purge finds an item's postings through its description.
        for table in ("postings", "descriptions"):
            if connection.execute(SQL["drop"].format(table=table), {"brain": step.brain_id, **step.payload}).rowcount:
                return More(0, 1)
    return Finished()


def check(connection: Connection, brain_id: int, first: int) -> More | None:
    """Verifies the block of items that starts at `first`. None once there is a verdict."""
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        brain = read_brain_state(connection, brain_id)
        sound = _is_sound(connection, brain_id, brain.generation, first // BLOCK_ITEMS)
    if sound and first + BLOCK_ITEMS <= brain.last_item:
        return More(first + BLOCK_ITEMS, brain.last_item)
    connection.execute(SQL["verified"], [not sound, brain_id, brain.generation])
    return None


def _is_sound(connection: Connection, brain_id: int, generation: int, block: int) -> bool:
    params = {"brain": brain_id, "generation": generation, "block": block, "size": BLOCK_ITEMS, "never": NEVER}
    rows = connection.execute(SQL["descriptions"], params, binary=True)
    try:
        expected = postings.packed(
            (item, terms_of(body or b"")) for item, erased, body in rows if not (erased and body is None)
        )
    except msgspec.DecodeError:
        return False
    stored: dict[str, bytes] = dict(
        connection.execute(SQL["postings"], params | {"terms": list(expected)}, binary=True)
    )
    return stored == expected
