"""Giving vectors to items that were published with their words only.

The table `unembedded` lists those items. A job embeds the ones that it answers for, and ends when none is left.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import msgspec

from recallq_shared.jobs import lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.jobs.outages import OutageError
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import BrainState, Space, read_brain_state
from recallq_shared.storage.changes import NewItem, changing_in_transaction
from recallq_shared.storage.database import Connection, dict_rows, named_queries, primary
from recallq_workers import embedding
from recallq_workers.embedding import batches
from recallq_workers.embedding.batches import MOST_TEXTS, Batch
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.ingest.describe import embedded_text
from recallq_workers.ingest.indexing import (
    ITEM_COLUMNS,
    StaleError,
    digest_of_text,
    lacking_vectors,
    passage_of,
    store_vectors,
)

SQL = named_queries(__file__)
SMALL_ITEMS = 32
"""A job with no more than this to embed is a small write."""
FINISHING_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Owner:
    """Whose items to embed: those of a job's sources from a position on, of a snapshot, or of the whole brain."""

    kind: Literal["sources", "snapshot", "brain"]
    number: int = 0


@dataclass(frozen=True, slots=True)
class Unfinished:
    position: int
    """Of the first of a job's sources that lacked a vector when the step began."""
    after_seconds: float = 0


def embed_some(step: Step, owner: Owner) -> Unfinished | None:
    """One step's worth. None if nothing is left but what the service has refused."""
    with primary().connection() as connection:
        space = read_brain_state(connection, step.brain_id).space
        count = batches.texts_a_step(space, step.waits) if step.attempts == 1 else 1
        asked = {"brain": step.brain_id, "job": step.job_id, "number": owner.number}
        query = SQL[f"of_{owner.kind}"].format(is_own=SQL["is_own"])
        left = connection.execute(query, asked | {"limit": max(count, SMALL_ITEMS) + 1}).fetchall()
        if not left:
            return None
        if lanes.model_of(step.lane) != space.model:
            raise lanes.OtherLaneError(lanes.embedding(space.model, bulk=len(left) > SMALL_ITEMS))
        wanted = asked | {"items": [item for _, item in left[:count]]}
        rows = dict_rows(connection, SQL["take"].format(columns=ITEM_COLUMNS), wanted)
        items = {row["id"]: row["digest"] for row in rows}
        lacking = set(lacking_vectors(connection, space, set(items.values())))
    texts = {
        row["digest"]: embedded_text(passage_of(msgspec.convert(row, NewItem)))
        for row in rows
        if row["digest"] in lacking and not row["erased"]
    }
    try:
        # Those that are erased, or whose text has been embedded for another item, need no call.
        if needless := {item: digest for item, digest in items.items() if digest not in texts}:
            with primary().connection() as connection:
                _store(connection, step.brain_id, space, list(needless), {}, Batch())
        # No connection is held while the model works.
        for batch in batches.embed(space, texts, step.waits):
            done = [item for item, digest in items.items() if digest in batch.vectors]
            with primary().connection() as connection:
                _store(connection, step.brain_id, space, done, items, batch)
    except StaleError:
        return Unfinished(left[0][0])
    # With no rows, another job is embedding them at this moment.
    return None if len(rows) == len(left) else Unfinished(left[0][0], after_seconds=0 if rows else 0.5)


@contextmanager
def embedding_meanwhile(
    connection: Connection, brain: BrainState, items: Sequence[NewItem], *, is_whole_job: bool
) -> Iterator[dict[int, bytes]]:
    """Indexing a large write's words takes one core, so a local model begins on the vectors beside it.

    Publish the items within this, and put their IDs and digests in the dict. The vectors that are ready go in after.
    If they are a whole job, the model has a moment more to finish, since it would be idle between steps.
    """
    published: dict[int, bytes] = {}
    model = embedding.with_threads_to_spare(brain.space) if len(items) > SMALL_ITEMS else None
    if model is None:
        yield published
        return
    texts = {digest_of_text(text): text for text in (embedded_text(passage_of(item)) for item in items[:MOST_TEXTS])}
    lacking = {digest: texts[digest] for digest in lacking_vectors(connection, brain.space, texts)}
    with model.embedding_meanwhile(lacking, FINISHING_SECONDS if is_whole_job else 0) as ready:
        yield published
    if done := [item for item, digest in published.items() if digest in ready]:
        batch = Batch({digest: HalfVec(vector) for digest, vector in ready.items()})
        with suppress(StaleError):
            _store(connection, brain.id, brain.space, done, published, batch)


def _store(
    connection: Connection, brain_id: int, space: Space, done: list[int], digests: Mapping[int, bytes], batch: Batch
) -> None:
    refused = [item for item, digest in digests.items() if digest in batch.refused]
    with connection.transaction():
        store_vectors(connection, space, batch.vectors)
        with changing_in_transaction(connection, brain_id) as change:
            if change.brain.space.id != space.id:
                raise StaleError
            settled = {"brain": brain_id, "space": space.id, "done": done, "refused": refused}
            connection.execute(SQL["settle"], settled | {"digests": list(batch.vectors)})
            change.touch([*done, *refused])


def refused_positions(connection: Connection, job_id: str) -> list[int]:
    """Those of a job's sources in which the service refused a text that the job brought."""
    return [position for (position,) in connection.execute(SQL["refused"].format(is_own=SQL["is_own"]), [job_id])]


def embed_brain(step: Step) -> More | Finished:
    """The embed job, which takes what no writer's job is left to embed. It outwaits a fault in the settings too."""
    try:
        unfinished = embed_some(step, Owner("brain"))
    except ProblemError as problem:
        if problem.status != 424 or isinstance(problem, OutageError):
            raise
        raise OutageError(problem.status, problem.code, problem.detail) from problem
    return More(0, 1, after_seconds=unfinished.after_seconds) if unfinished else Finished()
