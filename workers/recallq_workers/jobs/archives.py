"""The import job. It is one transaction, so an archive goes in whole or not at all."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import psycopg
from psycopg.types.json import Jsonb
from pydantic import ValidationError

from recallq.wire.archives import Imported
from recallq.wire.brains import Retention
from recallq_shared.archives import parts, reading
from recallq_shared.archives.records import Header, Record
from recallq_shared.erasure import replay
from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.models import DEFAULT_MODEL, MULTILINGUAL
from recallq_shared.problems import ProblemError
from recallq_shared.sources.accept import Accepted, attach
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import changing, lock_brain
from recallq_shared.storage.database import Connection, named_queries, one, primary
from recallq_shared.text import CUTTER_VERSION, DEFAULT_LANGUAGE
from recallq_shared.text.languages import is_language
from recallq_workers.ingest.code_graph import build_graph
from recallq_workers.ingest.indexing import await_vectors, index_when_large
from recallq_workers.ingest.vectors import embed_brain
from recallq_workers.jobs.loading import Loader

SQL = named_queries(__file__)
BATCH_RECORDS = 2000
BATCH_BYTES = 8 * 2**20
_MISFITS = (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded)


def import_archive(step: Step) -> More | Finished:
    """Vectors that the archive lacks follow in further steps."""
    if "result" in step.payload:
        outcome = embed_brain(step)
        if isinstance(outcome, More):
            return More(step.done, step.total, after_seconds=outcome.after_seconds)
        return Finished(step.payload["result"])
    with primary().connection() as connection:
        try:
            with connection.transaction():
                lock_brain(connection, step.brain_id)
                # A worker may have died between the commit and the end of the step.
                result = one(connection.execute(SQL["result"], [step.job_id]))[0] or _import(connection, step)
        except _MISFITS:
            raise reading.damaged("its records do not fit together") from None
    return More(step.total, step.total, {"result": result}) if result["embedded"] else Finished(result)


def _import(connection: Connection, step: Step) -> dict[str, Any]:
    brain, upload = step.brain_id, UUID(step.payload["upload"])
    parts.require_empty(connection, brain)
    header, records = reading.read(parts.stored(connection, upload))
    _adopt(connection, brain, header)
    loader, done = Loader(connection, lock_brain(connection, brain), header), 0
    for batch in _batches(records):
        loader.load(batch)
        done += len(batch)
        _report(step, done)
    if broken := connection.execute(SQL["broken"], {"brain": brain}).fetchone():
        raise reading.damaged(broken[0])
    connection.execute(SQL["arrive"], {"brain": brain, "epoch": header.epoch, "items": loader.items})
    for snapshot in loader.ids["snapshot_id"].values():
        build_graph(connection, brain, snapshot)
    with changing(connection, brain) as change:
        replay.adopt(change, header.erasure_key, header.epoch, revive=step.payload.get("revive", False))
        index_when_large(connection, brain, change.brain.space, change.last_item)
        if await_vectors(connection, brain, change.brain.space, range(1, loader.items + 1)):
            # It goes on if the import is cancelled from here on.
            durable.create(connection, brain, "embed")
    embedded = one(connection.execute(SQL["to_embed"], [brain]))[0]
    if waiting := [Accepted(s, version, "created") for s, version in connection.execute(SQL["unsettled"], [brain])]:
        attach(connection, durable.create(connection, brain, "ingest", total=len(waiting)), waiting)
    counts = {f"{name}s": len(loader.ids[f"{name}_id"]) for name in ("source", "claim", "snapshot")}
    result = Imported(**counts, items=loader.items, embedded=embedded, erased=change.erased).model_dump()
    if not connection.execute(SQL["settle"], {"result": Jsonb(result), "job": step.job_id}).rowcount:
        raise _cancelled()
    return result


def _adopt(connection: Connection, brain_id: int, header: Header) -> None:
    if not is_language(header.language):
        raise reading.damaged("its language is none that this service knows")
    if connection.execute(SQL["changing"], [brain_id]).rowcount:
        raise ProblemError(409, "brain_busy", "The brain's language or model is being changed. Import once that ends.")
    try:
        retention = Retention.model_validate(header.retention).model_dump(exclude_none=True)
    except ValidationError:
        raise reading.damaged("its `retention` is not valid") from None
    adopted = {"language": header.language, "required": header.require_scope, "retention": Jsonb(retention)}
    adopted |= {"embedding": header.embedding, "always_mean": header.always_mean}
    differs = {"embedding": header.embedding != DEFAULT_MODEL, "language": header.language != DEFAULT_LANGUAGE}
    chosen = {name for name in differs if (differs[name] if header.chosen is None else name in header.chosen)}
    keeps_its_model = read_brain_state(connection, brain_id).space.model != header.embedding
    adopted["chosen"] = list(chosen - {"embedding"} if keeps_its_model else chosen)
    adopted["needs_entry"] = header.needs_entry and header.embedding == MULTILINGUAL.name
    connection.execute(SQL["adopt"], adopted | {"brain": brain_id, "cutter": min(header.cutter, CUTTER_VERSION)})


def _batches(records: Iterator[tuple[Record, int]]) -> Iterator[list[Record]]:
    """The records in batches, each of one kind of record."""
    batch: list[Record] = []
    held = 0
    for record, size in records:
        if batch and (type(record) is not type(batch[0]) or len(batch) == BATCH_RECORDS or held > BATCH_BYTES):
            yield batch
            batch, held = [], 0
        batch.append(record)
        held += size
    if batch:
        yield batch


def _report(step: Step, done: int) -> None:
    if not primary().execute(SQL["progress"], [done, step.job_id]).rowcount:
        raise _cancelled()


def _cancelled() -> ProblemError:
    return ProblemError(409, "cancelled", "The import was cancelled, and nothing was imported.")
